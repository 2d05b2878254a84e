"""Excel and OpenDocument workbooks."""

from collections.abc import Collection
from pathlib import Path

import fastexcel
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files import names
from emobias.files.cells import as_rounded
from emobias.files.grid import Grid, find_header
from emobias.files.sheet import Form

LONG_NUMBER = r"^-?\d{16,}$"
"""A spreadsheet keeps 15 digits of a number."""


def read_workbook(path: Path, wanted: str | None, expected: Collection[str]) -> Grid:
    """The sheet that was asked for, or else the one whose header looks most like data."""
    try:
        book = fastexcel.read_excel(path)
        titles = [title for title in book.sheet_names if wanted is None or names.fold(title) == names.fold(wanted)]
        sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        grids = [
            Grid(path.name, _cells(book, sheet), Form(format="workbook", sheet=sheet.name))
            for sheet in sheets
            if sheet.height and (wanted or sheet.visible == "visible")
        ]
    except fastexcel.FastExcelError:
        raise EmobiasError(f"{path.name} is damaged, protected, or no workbook. Save it again as .xlsx.") from None
    if not grids:
        called = f" called '{wanted}' (--sheet)" if wanted else ""
        raise EmobiasError(f"{path.name} has no sheet{called} with any cells. It has: {', '.join(book.sheet_names)}.")
    evidence = [find_header(grid, expected)[1] for grid in grids]
    best = [grid for grid, weight in zip(grids, evidence, strict=True) if weight == max(evidence)]
    if len(best) > 1:
        listed = ", ".join(f"'{grid.form.sheet}'" for grid in best)
        raise EmobiasError(f"{path.name}: the sheets {listed} may each hold the data. Keep one, or pass --sheet NAME.")
    return best[0]


def _cells(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """A long number is written as the spreadsheet shows it, so that it can't pass for an id that was typed as text."""
    table = sheet.to_polars()
    long = table.select(pl.all().str.contains(LONG_NUMBER).fill_null(False))
    if suspects := [column.name for column in long if column.any()]:
        # Read as true or false, a number has a value and a text has none.
        typed = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
        for name in suspects:
            rows = (long[name] & typed[name].is_not_null()).arg_true()
            rounded = pl.Series([as_rounded(float(cell)) for cell in table[name][rows]], dtype=pl.String)
            table = table.with_columns(table[name].scatter(rows, rounded))
    return table
