"""A column of readers' ids, in a corpus or in a request."""

import re

import polars as pl

from emobias.corpus.ids import reader_key
from emobias.files import blanks, cells
from emobias.files.sheet import Sheet

# As a spreadsheet or `cells.written` shows a long number. Hashes such as 12e45 have neither the point nor the sign.
_ROUNDED = re.compile(r"-?\d([.,]\d+[eE]\+?|[eE]\+)\d+")
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)[.,]0+")
ROUNDED_REMEDY = "Store the ids as text: in quotes in JSON, with dtype=str in pandas, or as Text cells in a workbook."


def is_rounded(cell: str) -> bool:
    """Whether this id went through a floating-point number that couldn't hold all of its digits."""
    whole = _WHOLE_WITH_POINT.fullmatch(cell.strip())
    return abs(float(whole[1])) >= cells.EXACT_BELOW if whole else bool(_ROUNDED.fullmatch(cell.strip()))


def refuse_rounded(sheet: Sheet, column: str) -> None:
    if rounded := [cell for cell in sheet[column].unique().to_list() if cell and is_rounded(cell)]:
        fault = "an id that was stored as a long number, and may have lost its last digits"
        sheet.refuse(sheet[column].is_in(rounded).fill_null(False), column, fault, ROUNDED_REMEDY)


def read_readers(sheet: Sheet, column: str, texts: pl.Series | None) -> pl.Series:
    """With one spelling for each reader. `texts` tells each row's text, where a row has only one."""
    refuse_rounded(sheet, column)
    found = blanks.ids(sheet, column)
    distinct = sorted(filter(None, found.unique().to_list()), reverse=True)
    spelling = {reader_key(reader): reader for reader in distinct}
    if len(spelling) == len(distinct):
        return found
    readers = cells.convert(found, lambda reader: spelling[reader_key(reader)])
    table = pl.DataFrame({"written": found, "reader": readers}).with_columns(text=texts if texts is not None else 0)
    sheet.refuse(
        table.select(pl.col("written").n_unique().over("reader", "text") > 1).to_series(),
        column,
        "ids that differ only in capitals and answer the same text, so that they may be two readers",
        "If they are, give them ids that differ in more than that; if not, write the id alike.",
    )
    return readers
