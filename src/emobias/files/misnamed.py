"""A request may leave out any column but the text's, so one under a wrong name would be passed over in silence."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.rows import Rows
from emobias.corpus.schema import Schema
from emobias.files import cells, names
from emobias.files.roles import Roles, answer_columns
from emobias.files.sheet import Sheet

NO_READER = "a rating but no reader", "Say whose ratings they are, or remove them."


def merge_spellings(sheet: Sheet, wanted: Iterable[str]) -> Sheet:
    """Records that spell one field in two ways, as `reader` and `Reader`, make two columns with gaps."""
    spellings: dict[str, list[str]] = {}
    for column in sheet.columns:
        spellings.setdefault(names.fold(column), []).append(column)
    for name in wanted:
        if len(alike := spellings.get(names.fold(name), [])) > 1:
            table = pl.DataFrame({column: cells.as_strings(sheet[column]) for column in alike})
            if not (table.select(pl.sum_horizontal(pl.all().is_not_null())).to_series() > 1).any():
                others = {column: values for column, values in sheet.columns.items() if column not in alike}
                sheet = replace(sheet, columns=others | {name: table.select(pl.coalesce(pl.all())).to_series()})
    return sheet


def refuse_misspelt(sheet: Sheet, wanted: Iterable[str], unknown: Iterable[str]) -> None:
    """A column that is one slip from a wanted one, and has cells where that has none."""
    for column in unknown:
        for name in (name for name in wanted if one_slip_apart(name, column)):
            right = sheet.find(name)
            if right is None or (sheet[right].is_null() & sheet[column].is_not_null()).any():
                raise EmobiasError(
                    f"{sheet.name} has the column {sheet.show(column)}, where this model has '{name}'. "
                    "Spell it so, or give it a name that is less alike."
                )


def one_slip_apart(name: str, other: str) -> bool:
    """Two letters swapped, or one added, lost or changed. A well-known name is no slip, as 'year' isn't for 'fear'."""
    name, other = names.fold(name), names.fold(other)
    if len(name) < 3 or abs(len(name) - len(other)) > 1 or other in names.BOOKKEEPING | names.DEMOGRAPHIC:
        return False
    if [*filter(str.isdigit, name)] != [*filter(str.isdigit, other)]:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, name, other).get_matching_blocks())
    return 0 < len(name) + len(other) - 2 * shared <= 2


def refuse_unknown_ratings(sheet: Sheet, schema: Schema, unknown: list[str], unrated: np.ndarray) -> None:
    """Where history and rows to predict are one table, a rating under another name would make its row the latter."""
    for column in (column for column in unknown if column in answer_columns(sheet, Roles())):
        written = cells.as_strings(sheet[column])
        given = written.is_not_null().to_numpy()
        if (given & unrated).any() and not given[unrated].all():
            for dimension in schema.dimensions:
                numbers = map(cells.RatingParser(dimension.words).number, written.drop_nulls().unique())
                if all(number is not None and dimension.low <= number <= dimension.high for number in numbers):
                    listed = ", ".join(f"'{one.name}'" for one in schema.dimensions)
                    remedy = f"If it is a rating, call it one of {listed}; if not, leave it out."
                    sheet.refuse(given & unrated, column, "what may be a rating, under a name the model lacks", remedy)


def refuse_other_reader_column(rows: Rows, history: Rows, reader_column: str) -> None:
    """Rows that name no reader share one profile, unless another column says that they shouldn't."""
    for column in dict.fromkeys([*rows.unused, *history.unused]):
        sides = [
            side.unused[column].filter(np.array([reader is None for reader in side.readers], dtype=bool)).drop_nulls()
            for side in (rows, history)
            if column in side.unused
        ]
        values = pl.concat(map(cells.as_strings, sides))
        # A column that is different in every row of a history numbers its rows, and not its readers.
        numbers_rows = len(sides[-1]) > 1 and values.is_unique().all()
        groups = len(sides) == 2 and all(map(len, sides)) and values.n_unique() > 1 and not numbers_rows
        if groups or (len(values) and names.fold(column) in names.READER):
            raise other_reader_column("The request", column, reader_column)


def other_reader_column(place: str, column: str, reader_column: str) -> EmobiasError:
    return EmobiasError(
        f"{place} has the column '{column}', but this model knows readers by '{reader_column}'. "
        f"Rename it if it holds the readers; if not, name them in a column '{reader_column}'."
    )
