"""Survey headers that are texts, alone or with a question: `text [joy]`, `How sad? - text`, `How sad is 'text'?`"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from os.path import commonprefix

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import cells, names
from emobias.files.roles import holds_prose
from emobias.files.shapes.operations import Cuts
from emobias.files.shapes.survey_checks import is_consent
from emobias.files.sheet import Sheet

FEWEST_WORDS = 5
"""Fewer single words than this are more likely what is rated than the texts."""
_JOINT = r"\s+[-–|]\s+|_|:\s+"
_BRACKETS = r"(.+)\[(.+)\]", r"(.+?)\[(.+)\]", r"(.+)\((.+)\)"
_SPLITS = *_BRACKETS, rf"(.+)(?:{_JOINT})(.+)", rf"(.+?)(?:{_JOINT})(.+)"
_QUOTING = re.compile(r"""(?s)(.*?\s|)['"‘“„«](.+)['"’”“»](\W.*|)""")
_ASIDE = re.compile(
    r"(?i)\bthis (survey|questionnaire|study)\b|^please (select|choose|pick|tick)|^how \w+ \w+ you\b.*\?"
)
"""A question about the reader or the survey, or an attention check."""


def cut_headers(sheet: Sheet, columns: list[str], source: Source) -> Cuts:
    headers = {name: clean_text(sheet.aliases.get(name) or sheet.headers.get(name, name)) for name in columns}
    wording = {name: header for name, header in headers.items() if header and not is_consent(header, sheet[name])}
    answered = wording if source.text_columns else _answered_alike(sheet, wording, source)
    wanted = set(map(cells.category, source.questions))

    def merit(grid: Cuts) -> tuple[int, int, bool, int]:
        texts_ask = names.most(text.endswith("?") for text, _ in grid.values())
        return len(wanted & _questions(grid)), len(grid.keys() & answered), not texts_ask, -len(_questions(grid))

    unnumbered = {name: re.sub(r"^\d+[.)]\s+", "", header) for name, header in wording.items()}
    best = max(filter(None, map(_as_grid, _ways_to_cut(unnumbered))), key=merit, default={})
    if 2 * len(kept := {name: best[name] for name in best if name in answered}) > len(answered):
        asked = _questions(kept) | wanted
        return _only_texts(sheet, {name: cut for name, cut in best.items() if cells.category(cut[1]) in asked}, source)
    # A text may be as short as "Wow!", so only what looks like a column's name is left out.
    alone = {name: (header, "") for name, header in answered.items() if source.text_columns or not _is_name(header)}
    words = {name: (header, "") for name, header in answered.items() if _is_word(header) and name not in alone}
    if source.text_columns or (len(alone) > 1 and names.most(names.is_prose(text) for text, _ in alone.values())):
        scale = set().union(*(sheet[name].unique() for name in alone))
        return _only_texts(sheet, alone, source, [name for name in words if scale.issuperset(sheet[name].drop_nulls())])
    has_texts = any(holds_prose(sheet[name]) and not sheet[name].has_nulls() for name in wording)
    return words | alone if _are_texts([text for text, _ in words.values()]) and not has_texts else {}


def _only_texts(sheet: Sheet, cuts: Cuts, source: Source, ambiguous: Collection[str] = ()) -> Cuts:
    asides = [name for name, (text, _) in cuts.items() if _ASIDE.search(text) and not source.text_columns]
    if ambiguous := [*ambiguous, *(asides if 3 * len(asides) <= len(cuts) else ())]:
        raise EmobiasError(
            f"{sheet.name}: it isn't clear whether these columns are texts: "
            f"{replace(sheet, private=ambiguous).listing(ambiguous)}. If not, pass --ignore COL or --demographic "
            "COL; if so, name all the columns of texts with --text-columns COL, where * is any characters."
        )
    return cuts


def may_be_texts(sheet: Sheet) -> set[str]:
    return {name for name in sheet.headers if name not in sheet.aliases and not _is_name(name)}


def _questions(cuts: Cuts) -> set[str]:
    return {cells.category(question) for _, question in cuts.values()}


def _ways_to_cut(wording: dict[str, str]) -> Iterator[Cuts]:
    for pattern in _SPLITS:
        found = {name: cut for name, header in wording.items() if (cut := re.fullmatch(pattern, header, re.DOTALL))}
        for text, question in ((1, 2), (2, 1)):
            yield {name: (cut[text].strip(), cut[question].strip()) for name, cut in found.items()}
    found = {name: cut for name, header in wording.items() if (cut := _QUOTING.fullmatch(header))}
    quoting = {name: (cut[2].strip(), f"{cut[1]}…{cut[3]}") for name, cut in found.items()}
    yield {name: (text, asked) for name, (text, asked) in quoting.items() if "?" in asked or names.is_prose(asked)}
    # Without marks around the text, the questions are what the headers share at both ends.
    asking = {name: header.split(" ") for name, header in wording.items() if "?" in header}
    for shared in (part for size in range(1, 9) for part in (slice(size), slice(-size, None))):
        groups: dict[str, dict[str, list[str]]] = {}
        for name, words in asking.items():
            groups.setdefault(" ".join(words[shared]), {})[name] = words
        cuts = {name: cut for group in groups.values() if len(group) > 2 for name, cut in _middles(group)}
        if 1 < len(_questions(cuts)) == len(cuts) / len({text for text, _ in cuts.values()}):
            yield cuts


def _middles(group: dict[str, list[str]]) -> Iterator[tuple[str, tuple[str, str]]]:
    before, after = (len(commonprefix([one[::step] for one in group.values()])) for step in (1, -1))  # noqa: RUF071
    for name, words in group.items():
        end = len(words) - after
        yield name, (" ".join(words[before:end]), " ".join([*words[:before], "…", *words[end:]]))


def _as_grid(cuts: Cuts) -> Cuts:
    uses = Counter(cells.category(question) for _, question in cuts.values())
    cuts = {name: cut for name, cut in cuts.items() if uses[cells.category(cut[1])] > 1}
    return cuts if _are_texts({text for text, _ in cuts.values()}) else {}


def _are_texts(texts: Collection[str]) -> bool:
    """Prose, or else many words that aren't the names of emotions."""
    named = sum(names.fold(text) in names.EMOTION for text in texts)
    are_words = len(texts) >= FEWEST_WORDS and all(map(_is_word, texts)) and named < len(texts) / 4
    return are_words or names.most(map(names.is_prose, texts))


def _answered_alike(sheet: Sheet, wording: dict[str, str], source: Source) -> dict[str, str]:
    """Columns of numbers and those that share their answers, or else columns that share words for classes."""
    answers = {name: set(map(cells.category, sheet[name].head(1_000).drop_nulls().unique())) for name in wording}
    numeric = set(filter(lambda name: cells.RatingParser(source.words, source.missing).fits(sheet[name]), wording))
    uses = Counter(answer for name in wording for answer in answers[name])
    asking = [name for name in wording if answers[name] and not _is_name(wording[name])]
    if len(numeric) >= FEWEST_WORDS or names.most(name in numeric for name in asking):
        scale = {one for name in numeric for one in answers[name]} | {
            one for one in uses if 2 * uses[one] > len(wording) > 1
        }
        alike = numeric | {name for name in wording if len(answers[name]) <= cells.MOST_WORDS and answers[name] & scale}
    else:
        alike = {name for name in wording.keys() - numeric if any(uses[one] > 1 for one in answers[name])}
        alike |= {name for name in asking if wording[name][-1] in ".!" and not holds_prose(sheet[name])}
    return {name: header for name, header in wording.items() if name in alike}


def _is_word(header: str) -> bool:
    return re.sub(r"[ '’-]", "", header).isalpha() and names.BOOKKEEPING.isdisjoint(names.words(header))


def _is_name(header: str) -> bool:
    bookkeeping = not names.is_prose(header) and not names.BOOKKEEPING.isdisjoint(names.words(header))
    return bookkeeping or bool(re.fullmatch(r"[\w.]+", header, re.ASCII) and not header.endswith("."))
