"""The largest input that is read. docs/data.md states the same figures."""

from emobias.core.errors import EmobiasError

FILE_BYTES = 2_000_000_000
WHOLE_FILE_BYTES = 500_000_000
"""Workbooks and JSON documents can't be read in pieces, and grow several times over in memory."""
CELLS = 200_000_000
WORKBOOK_CELLS = 20_000_000
COLUMNS = 20_000
TEXT_CHARACTERS = 100_000
DIMENSIONS = 60
"""A reader's profile has a covariance over twice as many, so its memory grows with their square."""
CLASSES = 1_000
SHRINK = "Save it as Parquet, or move the texts to a file of their own (--texts-file)."


def refuse_above(most: int, count: int, what: str, name: str, remedy: str = SHRINK) -> None:
    if count > most:
        raise EmobiasError(f"{name} has {count:,} {what}, above the limit of {most:,}. {remedy}")


def refuse_many_columns(name: str, count: int) -> None:
    refuse_above(COLUMNS, count, "columns", name, "Save it with a row for each answer.")
