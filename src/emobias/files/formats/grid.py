"""From a grid of cells to a table: which row is the header, and which rows hold nothing."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW
from emobias.corpus.texts import clean_text
from emobias.files import limits, names
from emobias.files.shapes.exports import find_export
from emobias.files.sheet import Form, Sheet, numbered

TOP_ROWS = 50
REPEATED_HEADER = "repeated header"


@dataclass(frozen=True)
class Grid:
    name: str
    cells: pl.DataFrame
    form: Form
    widths: pl.Series | None = None


def find_header(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    """The header's index, and how strongly its names speak for it. Titles above it have fewer names and cells."""
    top = [[(cell or "").strip() for cell in row] for row in grid.cells.head(TOP_ROWS).rows()]
    # R and pandas leave the header of their index column blank.
    filled, wanted = [any(row) + sum(map(bool, row[1:])) for row in top], set(map(names.fold, expected))
    if not any(filled):
        raise EmobiasError(f"{grid.name} is empty, or has no header in its first {TOP_ROWS} rows.")
    first_full = filled.index(max(filled))
    if find_export(top[first_full], (row[0] for row in top)):
        return first_full, max(filled)

    def evidence(index: int) -> int:
        found = set(map(names.fold, top[index]))
        weight = 2 * len(found & wanted) + len(found & names.KNOWN)
        return weight if index <= first_full or (weight > 1 and len(found & (wanted | names.KNOWN)) > 1) else 0

    best = max(range(len(top)), key=lambda index: (evidence(index), filled[index], -index))
    return best, evidence(best)


def below_header(grid: Grid, header: int) -> Sheet:
    headers, body = [cell or "" for cell in grid.cells.row(header)], grid.cells.slice(header + 1).get_columns()
    form, places = grid.form.model_copy(update={"header_row": header + 1}), numbered(len(body[0]), header + 2)
    width = len(headers) if grid.widths is None else grid.widths[header]
    if grid.widths is not None:
        places = places.with_columns(width=grid.widths.slice(header + 1))
    if width < len(headers):
        remedy = f"Put each text that holds the separator ({form.separator!r}) in quotes, or pass --separator."
        # Where every line ends in a separator, a stray one pushes the last cell under the header's blank end.
        named = max(place for place, name in enumerate(headers, 1) if name.strip())
        beyond = _filled(body[named:]) & (places["width"] > width)
        Sheet(grid.name, {}, places, form).refuse(
            beyond, None, f"more cells than the header in row {header + 1}", remedy
        )
    return named_sheet(grid.name, headers[:width], body[:width], places, form)


def refuse_missing_header(sheet: Sheet) -> None:
    """A first row of data would be lost in silence, and its cells would be shown as names."""
    sample = {sheet.headers[name]: set(cells.head(1_000).drop_nulls()) for name, cells in sheet.columns.items()}
    alike = [header for header, cells in sample.items() if header in cells and (len(cells) > 1 or len(sheet) < 10)]
    prose = [header for header, cells in sample.items() if names.most(map(names.is_prose, cells))]
    sentences = all(one.endswith((".", "!")) or (len(sample) == 1 and names.is_prose(one)) for one in prose)
    worded = [
        header for header, cells in sample.items() if len(cells) > 1 and not any(one[-1].isdigit() for one in cells)
    ]
    classes = names.EMOTION | {"positive", "negative", "neutral"}
    named = not names.BOOKKEEPING.isdisjoint(map(names.fold, sample))
    # A class, where the name of a column of classes should be.
    misplaced = len(worded) > 1 and any(
        header in alike or (names.fold(header) in classes and classes & set(map(names.fold, sample[header])))
        for header in worded
    )
    if not named and (misplaced or (prose and (alike or sentences))):
        raise EmobiasError(f"{sheet.name} seems to have no header. Add a first row that names the columns.")


def named_sheet(
    name: str, headers: Sequence[str], columns: Sequence[pl.Series], places: pl.DataFrame, form: Form
) -> Sheet:
    """Without blank rows, the blank columns at the right edge, and the headers of files that were pasted together."""
    limits.refuse_many_columns(name, count := len(headers))
    while count and not headers[count - 1].strip() and not _filled([columns[count - 1]]).any():
        count -= 1
    if not count:
        raise EmobiasError(f"{name} is empty.")
    uses = Counter(trimmed := [clean_text(header.lstrip("\ufeff")) or "" for header in headers[:count]])
    unique = [one if one and uses[one] == 1 else f"{one or 'unnamed'} #{place}" for place, one in enumerate(trimmed, 1)]
    cells = {header: column.alias("") for header, column in zip(unique, columns, strict=False)}
    sheet = Sheet(name, cells, places, form, headers=dict(zip(unique, headers, strict=False)))
    sheet = sheet.without(~_filled(columns[:count]), EMPTY_ROW)
    repeated = pl.repeat(count > 1, len(sheet), eager=True)
    for column in unique:
        repeated &= sheet[column].eq_missing(sheet.headers[column] or None)
    return sheet.without(repeated, REPEATED_HEADER)


def _filled(columns: Sequence[pl.Series]) -> pl.Series:
    filled = pl.repeat(False, len(columns[0]), eager=True)
    for cells in columns:
        filled |= cells.str.strip_chars().fill_null("") != ""
        if filled.all():
            break
    return filled
