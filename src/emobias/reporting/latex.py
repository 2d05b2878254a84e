"""A table as LaTeX that fits the page, whatever its cells hold."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from emobias.core.estimates import Estimate
from emobias.reporting.blocks import Table, number

NEEDS = r"% Needs \usepackage[T1]{fontenc} and \usepackage{array,booktabs,graphicx}."
OTHER_SCRIPTS = (
    "% pdfLaTeX prints ? for a character that it lacks. For scripts other than Latin, use LuaLaTeX or XeLaTeX,\n"
    "% with fontspec in place of fontenc and a font that has them."
)
ESTIMATE = r"\providecommand{\withinterval}[3]{\begin{tabular}[t]{@{}r@{}}#1\\[-2pt]\scriptsize[#2, #3]\end{tabular}}"
ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {'"': r"\textquotedbl{}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "²": "$^2$", "×": r"$\times$", "≤": r"$\leq$", "≥": r"$\geq$"}
)
# In the captions and for a missing number; every engine has them.
OUR_OWN = "ł–"
# In characters.
PAGE_WIDTH, NUMBER_WIDTH, NARROWEST_NAME, NARROWEST_PROSE, LONGEST_WORD = 84, 11, 13, 24, 14
PAGE_LINES = 34
# LaTeX gives up when too many floats wait for a page.
MOST_WAITING = 10


def as_latex(table: Table, simulated: bool = False) -> str:
    """A long table continues in further floats, since longtable doesn't work in a paper of two columns."""
    widths = _text_widths(table)
    caption = _escaped(f"{'Simulated data. ' if simulated else ''}{table.caption}")
    columns = "".join(_column(table, place, widths) for place in range(len(table.header)))
    header = [
        _escaped(name) if table.is_text(place) else _stacked_header(name) for place, name in enumerate(table.header)
    ]
    between = "\n\\addlinespace[3pt]\n" if widths else "\n"
    floats = [
        [
            r"\begin{table}[htbp]",
            rf"\addtocounter{{table}}{{-1}}\caption[]{{{caption} Continued.}}" if page else rf"\caption{{{caption}}}",
            r"\smallskip\centering\small\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(header) + r" \\",
            r"\midrule",
            between.join(_row(table, row) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
            *[r"\clearpage"] * ((page + 1) % MOST_WAITING == 0),
        ]
        for page, rows in enumerate(_pages(table, widths))
    ]
    body = "\n".join(line for lines in floats for line in lines)
    macros = [ESTIMATE] if r"\withinterval" in body else []
    return "\n".join([NEEDS, r"\begingroup", *_fallbacks(body), *macros, body, r"\endgroup", ""])


def _escaped(text: str) -> str:
    printable = "".join(" " if unicodedata.category(one) == "Cc" else one for one in unicodedata.normalize("NFC", text))
    words = map(_breakable, printable.split())
    # TeX would join these pairs into a dash or a quotation mark.
    return re.sub(r"([-',])(?=\1)", r"\1\\kern0pt ", " ".join(words))


def _breakable(word: str) -> str:
    """An address, or a script without spaces, would otherwise run into the next column."""
    pieces = re.findall(rf"[^\W_]{{1,{LONGEST_WORD}}}[_,]?|.", word) if len(word) > LONGEST_WORD else [word]
    return r"\allowbreak{}".join(piece.translate(ESCAPES) for piece in pieces)


def _row(table: Table, row: Sequence[Any]) -> str:
    return " & ".join(_cell(cell, table.decimals_at(place)) for place, cell in enumerate(row)) + r" \\"


def _cell(cell: Any, decimals: int) -> str:
    if not isinstance(cell, Estimate):
        return _escaped(cell if isinstance(cell, str) else number(cell, decimals))
    value, low, high = (_cell(part, decimals) for part in (cell.value, cell.low, cell.high))
    return rf"\withinterval{{{value}}}{{{low}}}{{{high}}}"


def _stacked_header(name: str) -> str:
    lines = [_escaped(line) for line in textwrap.wrap(name, NUMBER_WIDTH + 2, break_long_words=False)]
    return r"\begin{tabular}[t]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}" if len(lines) > 1 else "".join(lines)


def _text_widths(table: Table) -> dict[int, int]:
    """For the columns that must wrap. The square root keeps one long column from squeezing all the others."""
    longest = {
        place: max(len(row[place]) for row in [table.header, *table.rows])
        for place in range(len(table.header))
        if table.is_text(place)
    }
    room = PAGE_WIDTH - NUMBER_WIDTH * (len(table.header) - len(longest))
    if sum(longest.values()) <= room:
        return {}
    unit = room / max(sum(map(math.sqrt, longest.values())), 1)
    shares = {
        place: max(NARROWEST_NAME, min(length // 3, NARROWEST_PROSE), round(unit * math.sqrt(length)))
        for place, length in longest.items()
    }
    return {place: share for place, share in shares.items() if share < longest[place]}


def _column(table: Table, place: int, widths: dict[int, int]) -> str:
    if place in widths:
        # Without the space TeX doesn't hyphenate a cell's first word.
        return rf">{{\raggedright\arraybackslash\hspace{{0pt}}}}p{{{widths[place] / 2 + 1:g}em}}"
    return "l" if table.is_text(place) else "r"


def _pages(table: Table, widths: dict[int, int]) -> Iterator[list[Sequence[Any]]]:
    rows: list[Sequence[Any]] = []
    used = 0
    for row in table.rows:
        wrapped = (len(textwrap.wrap(row[place], width)) for place, width in widths.items())
        lines = max([1 + any(isinstance(cell, Estimate) for cell in row), *wrapped])
        if rows and used + lines > PAGE_LINES:
            yield rows
            rows, used = [], 0
        rows.append(row)
        used += lines
    yield rows


def _fallbacks(body: str) -> list[str]:
    """pdfLaTeX stops at a character for which it has no command u8:<character>. Other engines never look for one."""
    lines = [
        rf"\expandafter\providecommand\csname u8:\detokenize{{{character}}}\endcsname"
        rf"{{?\typeout{{Missing character U+{ord(character):04X}}}}}"
        for character in sorted(set(body))
        if not character.isascii() and character not in OUR_OWN
    ]
    return [OTHER_SCRIPTS, *lines] if lines else []
