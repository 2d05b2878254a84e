"""Cells such as NA, which R, pandas and databases write for a blank, among classes, topics and ids."""

import polars as pl

from emobias.corpus.ids import BLANK_MARKS
from emobias.files import cells
from emobias.files.sheet import Sheet


def is_blank(sheet: Sheet, cell: str) -> bool:
    plain = cells.category(cell)
    return not cell.strip() or (plain in cells.NOT_AVAILABLE and plain not in map(cells.category, sheet.literal))


def answers(sheet: Sheet, column: str) -> pl.Series:
    return cells.convert(sheet[column], lambda cell: None if is_blank(sheet, cell) else cell)


def ids(sheet: Sheet, column: str) -> pl.Series:
    found = cells.ids(sheet[column])
    marks = [mark for mark in found.filter(found.is_in(BLANK_MARKS)).unique() if is_blank(sheet, mark)]
    if "NA" in marks and _are_initials(found.filter(~found.is_in(marks))) and not _elsewhere(sheet, column, "NA"):
        marks.remove("NA")
    return found.set(found.is_in(marks), None) if marks else found


def refuse_null_class(sheet: Sheet, column: str, missing: tuple[str, ...]) -> None:
    """Some schemes call their neutral class null. That is likely only where it is as common as a class."""
    counts = dict(cells.counted(cells.categories(sheet[column])))
    null = next((cell for cell in counts if cells.category(cell) == "null" and is_blank(sheet, cell)), None)
    if null is None or "null" in map(cells.category, missing) or _elsewhere(sheet, column, null):
        return
    if counts[null] >= min(
        (count for cell, count in counts.items() if not is_blank(sheet, cell)), default=len(sheet) + 1
    ):
        remedy = "Pass --literal null if it is a class, or --missing null if it stands for no label."
        sheet.refuse(cells.categories(sheet[column]).eq_missing(null), column, "the word null", remedy)


def _are_initials(ids: pl.Series) -> bool:
    distinct = ids.unique()
    return 2 * int(distinct.str.contains(r"^\p{Lu}{2,3}$").sum()) > len(distinct)


def _elsewhere(sheet: Sheet, column: str, mark: str) -> bool:
    """A tool writes its mark in every column that has a gap."""
    return any((cells.as_strings(sheet[other]) == mark).any() for other in sheet.columns if other != column)
