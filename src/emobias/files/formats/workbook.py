"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Collection
from functools import partial

import fastexcel
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files import limits, names
from emobias.files.cells import as_rounded
from emobias.files.formats.grid import Grid, find_header
from emobias.files.formats.members import DAMAGE
from emobias.files.sheet import Form

LONG_NUMBER = r"^-?\d{16,}$"
"""A spreadsheet keeps 15 digits of a number."""
SHRINK = "Delete any stray cells far from the table, or save it as CSV."


def read_workbook(name: str, content: bytes, wanted: str | None, expected: Collection[str]) -> Grid:
    """The sheet that was asked for, or else the one whose header looks most like data."""
    try:
        _refuse_expansion(name, content)
        book = fastexcel.read_excel(content)
        titles = [title for title in book.sheet_names if wanted is None or names.fold(title) == names.fold(wanted)]
        sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        grids = [
            Grid(name, _cells(book, sheet), Form(format="workbook", sheet=sheet.name))
            for sheet in sheets
            if sheet.height and (wanted or sheet.visible == "visible")
        ]
    except (fastexcel.FastExcelError, *DAMAGE):
        raise EmobiasError(f"{name} is damaged, protected, or no workbook. Save it again as .xlsx.") from None
    if not grids:
        called = f" called '{wanted}' (--sheet)" if wanted else ""
        raise EmobiasError(f"{name} has no sheet{called} with any cells. It has: {', '.join(book.sheet_names)}.")
    evidence = [find_header(grid, expected)[1] for grid in grids]
    best = [grid for grid, weight in zip(grids, evidence, strict=True) if weight == max(evidence)]
    if len(best) > 1:
        listed = ", ".join(f"'{grid.form.sheet}'" for grid in best)
        raise EmobiasError(f"{name}: the sheets {listed} may each hold the data. Keep one, or pass --sheet NAME.")
    return best[0]


def _refuse_expansion(name: str, content: bytes) -> None:
    """The library takes memory for all the XML, for the rectangle around the cells, and for each use of a string."""
    if not zipfile.is_zipfile(io.BytesIO(content)):  # The old .xls can't hold more than the limits.
        return
    archive, refuse = zipfile.ZipFile(io.BytesIO(content)), partial(limits.refuse_above, name=name, remedy=SHRINK)
    refuse(limits.WHOLE_FILE_BYTES, size := sum(one.file_size for one in archive.infolist()), "bytes when unpacked")
    # Reading checks each declared size, too.
    parts = {one: archive.read(one) for one in archive.namelist()}
    lengths = dict(enumerate(map(len, parts.get("xl/sharedStrings.xml", b"").split(b"<si")[1:])))
    for part in parts.values():
        refuse(limits.WORKBOOK_CELLS, max(_excel_area(part), _open_document_area(part)), "cells in a sheet")
        size += sum(lengths.get(int(used), 0) for used in re.findall(rb't="s"[^>]*><v>(\d+)', part))
    refuse(limits.FILE_BYTES, size, "bytes when unpacked")


def _excel_area(xml: bytes) -> int:
    filled = pl.Series(re.findall(rb'<c r="([A-Z]+\d+)"[^>/]*>', xml) or [b"A1"]).cast(pl.String)
    letters = max(filled.str.extract("([A-Z]+)").unique(), key=lambda one: (len(one), one))
    width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(width * max(map(int, filled.str.extract(r"(\d+)").unique())))


def _open_document_area(xml: bytes) -> int:
    """A row or a cell says how often it repeats. The blank ones after the last value take no memory."""
    row = column = height = width = 0
    for kind, attributes in re.findall(rb"<table:table-(row|cell)\b([^>]*)>", xml):
        times = int(found[1]) if (found := re.search(rb'-repeated="(\d+)', attributes)) else 1
        row, column = (row + times, 0) if kind == b"row" else (row, column + times)
        if b"value-type" in attributes:
            height, width = row, max(width, column)
    return height * width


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
