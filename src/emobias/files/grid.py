"""From a grid of cells to a table: which row is the header, and which rows hold nothing."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW
from emobias.corpus.texts import clean_text
from emobias.files import limits, names
from emobias.files.sheet import Form, Sheet

TOP_ROWS = 50
REPEATED_HEADER = "repeated header"


@dataclass(frozen=True)
class Grid:
    name: str
    cells: pl.DataFrame
    form: Form
    widths: pl.Series | None = None

    def top(self) -> list[list[str]]:
        return [[(cell or "").strip() for cell in row] for row in self.cells.head(TOP_ROWS).rows()]


def refuse_many_columns(name: str, count: int) -> None:
    if count > limits.COLUMNS:
        raise EmobiasError(
            f"{name} has {count:,} columns, above the limit of {limits.COLUMNS:,}. Save it with a row for each rating."
        )


def find_header(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    """The header's index, and how strongly its names speak for it. Titles above it have fewer names and cells."""
    top, wanted = grid.top(), set(map(names.fold, expected))
    # R and pandas leave the header of their index column blank.
    filled = [any(row) + sum(map(bool, row[1:])) for row in top]
    if not any(filled):
        raise EmobiasError(f"{grid.name} is empty, or has no header in its first {TOP_ROWS} rows.")
    first_full = filled.index(max(filled))

    def evidence(index: int) -> int:
        found = set(map(names.fold, top[index]))
        weight = 2 * len(found & wanted) + len(found & names.KNOWN)
        return weight if index <= first_full or (weight > 1 and len(found & (wanted | names.KNOWN)) > 1) else 0

    best = max(range(len(top)), key=lambda index: (evidence(index), filled[index], -index))
    return best, evidence(best)


def below_header(grid: Grid, header: int, header_rows: int = 1) -> Sheet:
    headers = [cell or "" for cell in grid.cells.row(header)]
    start = header + header_rows
    form = grid.form.model_copy(update={"header_row": header + 1})
    body = grid.cells.slice(start)
    width = len(headers) if grid.widths is None else grid.widths[header]
    rows = pl.int_range(start + 1, start + 1 + len(body), eager=True)
    widths = None if grid.widths is None else grid.widths.slice(start)
    if widths is not None and width < len(headers):
        remedy = f"Put each text that holds the separator ({form.separator!r}) in quotes, or pass --separator."
        # Where every line ends in a separator, a stray one pushes the last cell under the header's blank end.
        named = max(place for place, name in enumerate(headers, 1) if name.strip())
        beyond = _filled(body.get_columns()[named:]) & (widths > width)
        Sheet(grid.name, {}, rows, form).refuse(beyond, None, f"more cells than the header in row {header + 1}", remedy)
    return without_repeated_headers(
        named_sheet(grid.name, headers[:width], body.get_columns()[:width], rows, form, widths)
    )


def without_repeated_headers(sheet: Sheet) -> Sheet:
    """Files that were pasted together bring their headers along."""
    if len(sheet.columns) < 2:
        return sheet
    repeated = pl.repeat(True, len(sheet), eager=True)
    for column, cells in sheet.columns.items():
        repeated &= cells.eq_missing(sheet.headers[column] or None)
    return sheet.without(repeated, REPEATED_HEADER)


def refuse_missing_header(sheet: Sheet) -> None:
    """A first row of data would be lost in silence, and its cells would be shown as names."""
    sample = {sheet.headers[name]: cells.head(1_000).drop_nulls().to_list() for name, cells in sheet.columns.items()}
    alike = [header for header, cells in sample.items() if header in cells]
    prose = [header for header, cells in sample.items() if sum(map(names.is_prose, cells)) > len(cells) / 2]
    if any(map(names.is_prose, prose)) and (alike or len(sample) == 1):
        raise EmobiasError(f"{sheet.name} seems to have no header. Add a first row that names the columns.")


def named_sheet(
    name: str,
    headers: Sequence[str],
    columns: Sequence[pl.Series],
    rows: pl.Series,
    form: Form,
    widths: pl.Series | None = None,
) -> Sheet:
    """A table of string columns, without its blank rows and the blank columns at its right edge."""
    refuse_many_columns(name, len(headers))
    count = len(headers)
    while count and not headers[count - 1].strip() and not _filled([columns[count - 1]]).any():
        count -= 1
    if not count:
        raise EmobiasError(f"{name} is empty.")
    trimmed = [clean_text(header.lstrip("\ufeff")) or "" for header in headers[:count]]
    uses = Counter(trimmed)
    unique = [
        header if header and uses[header] == 1 else f"{header or 'unnamed'} #{place}"
        for place, header in enumerate(trimmed, 1)
    ]
    cells = {header: column.alias("") for header, column in zip(unique, columns, strict=False)}
    sheet = Sheet(name, cells, rows.cast(pl.Int32), form, headers=dict(zip(unique, headers, strict=False)))
    return replace(sheet, widths=widths).without(~_filled(columns[:count]), EMPTY_ROW)


def _filled(columns: Sequence[pl.Series]) -> pl.Series:
    filled = pl.repeat(False, len(columns[0]), eager=True)
    for cells in columns:
        filled |= cells.str.strip_chars().fill_null("") != ""
        if filled.all():
            break
    return filled
