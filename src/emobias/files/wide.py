"""Surveys: a row for each reader, and a column for each text or for each text and dimension."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.corpus.texts import clean_text
from emobias.files import cells, names
from emobias.files.demographics import demographic_columns
from emobias.files.questions import is_consent, refuse_other_scales, refuse_repeated_headers
from emobias.files.roles import Roles
from emobias.files.scales import Declared
from emobias.files.sheet import Sheet
from emobias.files.stacked import Pairs, choose_dimensions, clear_codes, unstack
from emobias.files.texts import TextColumn

Questions = dict[str, tuple[str, str]]
"""The text's key and the dimension, by column. The dimension is blank where headers name none."""

_JOINT = r"\s+[-–|]\s+|_|:\s+"
_SPLITS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (r"(.+)\[(.+)\]", r"(.+?)\[(.+)\]", rf"(.+)(?:{_JOINT})(.+)", rf"(.+?)(?:{_JOINT})(.+)")
]


def _open(sheet: Sheet, roles: Roles) -> list[str]:
    taken = {*demographic_columns(sheet), *sheet.called(names.READER)}
    return [column for column in roles.free(sheet) if column not in taken]


def questions_by_id(sheet: Sheet, texts: TextColumn, roles: Roles) -> Questions:
    """Headers such as `t1`, `t1_joy` or `joy.t1`, where `t1` is an id in the texts file."""
    ids = {cells.category(key): key for key in texts.keys.drop_nulls().sort()}
    columns = _open(sheet, roles)
    options = [
        {column: (ids[key], dimension) for column in columns for key, dimension in _cuts(column, flip) if key in ids}
        for flip in (False, True)
    ]
    found = max(options, key=len)
    whole = {column: (ids[key], "") for column in columns if (key := cells.category(column)) in ids}
    found = whole if len(whole) >= len(found) else found
    alike = Counter(map(cells.category, texts.keys.drop_nulls().unique()))
    if ambiguous := [column for column, (key, _) in found.items() if alike[cells.category(key)] > 1]:
        raise EmobiasError(
            f"{sheet.name}: the columns {sheet.listing(ambiguous, 5)} each fit several ids of {texts.sheet.name}, "
            "since headers match in any case and spacing. Give the texts ids that differ in more than that."
        )
    dimensions = {cells.category(dimension) for _, dimension in found.values()}
    shapes = {_shape(column) for column in found}
    strangers = [
        column
        for column in columns
        if column not in found
        and (
            _shape(column) in shapes
            or any(cells.category(part) in dimensions for _, part in _cuts(column, found is options[1]))
        )
    ]
    if strangers:
        raise EmobiasError(
            f"{sheet.name}: {len(strangers):,} columns ({sheet.listing(strangers, 5)}) look like ratings of texts that "
            f"{texts.sheet.name} doesn't have. Add those texts, or leave the columns out with --ignore, as in 'trial*'."
        )
    return found


def _shape(header: str) -> str:
    return re.sub(r"\d+", "0", header.casefold())


def _cuts(header: str, flip: bool) -> Iterator[tuple[str, str]]:
    """Every way to read a header as an id and a dimension, the longest id last."""
    joints = list(re.finditer(r"[\s_.:|\[(\-]+", header))
    for joint in reversed(joints) if flip else joints:
        first, second = header[: joint.start()], header[joint.end() :]
        second = second.rstrip("])") if joint[0].strip()[-1:] in ("[", "(") else second
        yield (cells.category(second), first) if flip else (cells.category(first), second)


def questions_by_wording(
    sheet: Sheet, roles: Roles, declared: Sequence[Declared], ratings: cells.RatingParser
) -> Questions:
    """Headers that are texts, alone or joined to a dimension as in `text [joy]` and `How sad? - text`."""
    headers = sheet.headers | sheet.aliases
    wording = {column: header for column in _open(sheet, roles) if (header := clean_text(headers[column]))}
    wording = {column: header for column, header in wording.items() if not is_consent(header, sheet[column])}
    if sum(map(names.is_prose, wording.values())) < 2:
        return {}
    wanted = {cells.category(dimension.name) for dimension in declared}
    numeric = {column: wording[column] for column in _on_a_scale(sheet, list(wording), ratings)}
    grids = [grid for pattern in _SPLITS for flip in (False, True) if (grid := _grid(wording, pattern, flip))]

    def merit(grid: Questions) -> tuple[int, int, int]:
        dimensions = {cells.category(dimension) for _, dimension in grid.values()}
        return len(wanted & dimensions), len(grid.keys() & numeric), -len(dimensions)

    best = max(grids, key=merit, default={})
    if 2 * len(best.keys() & numeric) > len(numeric):
        rated = {cells.category(best[column][1]) for column in best.keys() & numeric} | wanted
        return {column: asked for column, asked in best.items() if cells.category(asked[1]) in rated}
    # A text may be as short as "Wow!", so only what looks like a column's name is left out.
    alone = {column: (header, "") for column, header in numeric.items() if not _is_name(header)}
    if 2 * sum(names.is_prose(text) for text, _ in alone.values()) <= len(alone):
        return {}
    _refuse_short_texts(sheet, {column: numeric[column] for column in numeric if column not in alone}, list(alone))
    return alone


def _refuse_short_texts(sheet: Sheet, left_out: dict[str, str], rated: list[str]) -> None:
    """A plain word over answers like the texts' own may be a text, too."""
    scale = set().union(*(sheet[column].unique() for column in rated))
    ambiguous = [
        column
        for column, header in left_out.items()
        if header.replace(" ", "").isalpha() and scale.issuperset(sheet[column].drop_nulls())
        if names.fold(header) not in names.BOOKKEEPING
    ]
    if ambiguous:
        raise EmobiasError(
            f"{sheet.name}: it isn't clear whether these columns are texts: "
            f"{replace(sheet, private=ambiguous).listing(ambiguous)}. If not, pass --ignore COL or --demographic COL; "
            "if so, head the columns with ids and pass --texts-file FILE."
        )


def _on_a_scale(sheet: Sheet, columns: list[str], ratings: cells.RatingParser) -> list[str]:
    """Columns of numbers, and those that share their answers. Words without a rating are then reported, not skipped."""
    answers = {column: set(map(cells.category, sheet[column].drop_nulls().unique())) for column in columns}
    numeric = {column for column in columns if ratings.fits(sheet[column])}
    uses = Counter(answer for column in columns for answer in answers[column])
    scale = {answer for column in numeric for answer in answers[column]}
    scale |= {answer for answer, count in uses.items() if count > max(len(columns) / 2, 1)}
    short = {column for column in columns if len(answers[column]) <= cells.MOST_WORDS and answers[column] & scale}
    return [column for column in columns if column in numeric or column in short]


def _is_name(header: str) -> bool:
    kept_for_books = not names.is_prose(header) and not names.BOOKKEEPING.isdisjoint(names.words(header))
    return kept_for_books or bool(re.fullmatch(r"[\w.]+", header, re.ASCII) and not header.endswith("."))


def _grid(wording: dict[str, str], pattern: re.Pattern[str], flip: bool) -> Questions:
    grid = {}
    for column, header in wording.items():
        if match := pattern.fullmatch(header):
            first, second = match[1].strip(), match[2].strip()
            grid[column] = (second, first) if flip else (first, second)
    uses = Counter(cells.category(dimension) for _, dimension in grid.values())
    grid = {column: asked for column, asked in grid.items() if uses[cells.category(asked[1])] > 1}
    return grid if 2 * sum(names.is_prose(text) for text, _ in grid.values()) > len(grid) else {}


def header_texts(sheet: Sheet, questions: Questions) -> TextColumn:
    content = pl.Series(sorted({text for text, _ in questions.values()}))
    row = (sheet.form.header_row or 1) + (sheet.form.format == "Qualtrics")
    holder = Sheet(sheet.name, {"text": content}, pl.repeat(row, len(content), dtype=pl.Int32, eager=True), sheet.form)
    return TextColumn(holder, "text", cells.texts(holder, "text"), content)


def read_wide(sheet: Sheet, questions: Questions, source: Source, readers: pl.Series) -> Pairs:
    declared, ratings = (
        [Declared.parse(given) for given in source.ratings],
        cells.RatingParser(source.words, source.missing),
    )
    usual = cells.usual_spellings((dimension, 1) for _, dimension in questions.values())
    if len(usual) <= 1 and len(declared) == 1 and cells.category(declared[0].name) not in usual:
        # The headers name no dimension, or only ask one question, so the user's name stands.
        usual = dict.fromkeys(usual or [""], declared[0].name)
    asked = {column: (key, usual.get(cells.category(name), "rating")) for column, (key, name) in questions.items()}
    chosen = choose_dimensions(sheet.name, list({name for _, name in asked.values()}), declared)
    wanted = {dimension.name for dimension in chosen}
    asked = {column: (key, name) for column, (key, name) in asked.items() if name in wanted}
    numbers = {column: ratings.numbers(sheet, column).fill_nan(None) for column in asked}
    parts = [
        pl.DataFrame({"reader": readers, "value": numbers[column], "row": sheet.rows})
        .drop_nulls("value")
        .with_columns(key=pl.lit(key), dimension=pl.lit(name))
        for column, (key, name) in asked.items()
    ]
    table, rated = clear_codes(sheet, pl.concat(parts).sort("row", maintain_order=True), chosen, source.missing)
    if source.texts_file is None:
        refuse_repeated_headers(sheet, asked)
        for item in rated:
            own = {column: numbers[column] for column, (_, name) in asked.items() if name == item.name}
            refuse_other_scales(sheet, own, item)
    table = table.drop_nulls("value")
    return replace(unstack(table, rated), empty=len(sheet) - table["row"].n_unique())
