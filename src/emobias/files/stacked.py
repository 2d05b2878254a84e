"""Ratings with a row for each dimension too, and their way to a row for each reader and text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import blanks, cells, limits, names
from emobias.files.missing import without_codes
from emobias.files.roles import REPEATS, Roles, answer_columns, distinct, unclear
from emobias.files.scales import Declared, Rated, refuse_many_dimensions
from emobias.files.sheet import Sheet


@dataclass(frozen=True)
class Pairs:
    """Ratings with a row for each reader and text."""

    readers: pl.Series
    keys: pl.Series
    rated: list[Rated]
    rows: pl.Series
    repeated: int = 0
    empty: int = 0


def find_dimension_column(
    sheet: Sheet, source: Source, roles: Roles, readers: pl.Series, keys: pl.Series, ratings: cells.RatingParser
) -> str | None:
    if source.dimension:
        return sheet.require(source.dimension, "--dimension")
    if source.labels and not (source.ratings or source.value):
        return None
    declared = [Declared.parse(given).name for given in source.ratings]
    absent = {cells.category(name) for name in declared if not sheet.find(name)}
    if len(declared) > 1 and not absent:
        return None
    few = [column for column in roles.free(sheet) if sheet[column].head(10_000).n_unique() <= 2 * limits.DIMENSIONS]
    if absent:
        holding = [name for name in few if absent & set(map(cells.category, sheet[name].drop_nulls().unique()))]
        return roles.only(sheet, holding, "dimension")
    pairs = distinct(readers, keys)
    called = sheet.called(names.DIMENSION)
    if len(sheet) < REPEATS * pairs and not source.value:
        plain = sheet.called({"dimension"}) if names.VALUE.issuperset(map(names.fold, declared)) else []
        return roles.only(sheet, roles.free(sheet, plain), "dimension")
    # Without this column, most ratings would be dropped as repeats.
    telling = [
        column
        for column in few
        if (column in called or not ratings.fits(sheet[column]))
        and distinct(readers, keys, sheet[column]) >= max(0.9 * len(sheet), pairs + 1)
    ]
    obvious = [column for column in telling if column in called]
    if (telling and not obvious and not declared) or (source.value and not obvious):
        raise EmobiasError(
            f"{unclear(sheet, 'dimension', telling or few)} If the rows are repeats instead, name each --rating."
        )
    return roles.only(sheet, obvious, "dimension")


def read_stacked(
    sheet: Sheet,
    column: str,
    source: Source,
    roles: Roles,
    readers: pl.Series,
    keys: pl.Series,
    ratings: cells.RatingParser,
) -> Pairs:
    declared = [Declared.parse(given) for given in source.ratings]
    # --rating may name the column of values, to give all dimensions one scale.
    whole = declared.pop() if len(declared) == 1 and sheet.find(declared[0].name) else None
    if named := source.value or (whole and whole.name):
        value = roles.claim([sheet], named, "value")[1]
    elif found := roles.only(sheet, value_columns(sheet, roles, ratings), "value"):
        value = found
    else:
        raise unclear(sheet, "value", roles.free(sheet))
    dimensions = cells.categories(blanks.answers(sheet, column))
    chosen = choose_dimensions(sheet.name, dimensions.drop_nulls().unique().to_list(), declared, whole)
    # Rows of other dimensions may hold anything, such as a free comment.
    wanted = dimensions.is_in([dimension.name for dimension in chosen]).fill_null(True)
    kept = sheet.without(~wanted, "other dimension")
    values = ratings.numbers(kept, value).fill_nan(None)
    table = pl.DataFrame({"reader": readers, "key": keys, "dimension": dimensions, "row": sheet.rows}).filter(wanted)
    unnamed = table["dimension"].is_null() & ~values.is_in(ratings.codes).fill_null(True)
    kept.refuse(unnamed, column, "a rating but no dimension", "Name it.")
    return unstack(*clear_codes(sheet, table.with_columns(value=values), chosen, source.missing))


def value_columns(sheet: Sheet, roles: Roles, ratings: cells.RatingParser) -> list[str]:
    numeric = [name for name in answer_columns(sheet, roles) if ratings.fits(sheet[name])]
    return roles.free(sheet, sheet.called(names.VALUE)) or numeric


def clear_codes(
    sheet: Sheet, table: pl.DataFrame, dimensions: Sequence[Declared], missing: Sequence[str]
) -> tuple[pl.DataFrame, list[Rated]]:
    """Before the last of a repeated pair is picked, so that a code takes no rating's place."""
    rated = []
    for item in dimensions:
        own = table["dimension"] == item.name
        rated.append(Rated(item.name, item.bounds, table["value"].filter(own), table["row"].filter(own)))
    rated = without_codes(sheet, rated, missing)
    coded = pl.any_horizontal(
        (pl.col("dimension") == item.name) & pl.col("value").is_in(cells.RatingParser({}, item.missing).codes)
        for item in rated
    )
    return table.with_columns(value=pl.when(~coded).then("value")), rated


def choose_dimensions(
    file: str, found: Sequence[str], declared: Sequence[Declared], whole: Declared | None = None
) -> list[Declared]:
    """The declared dimensions in the file's spelling, or else all that it has."""
    spelling = {cells.category(name): name for name in found}
    for dimension in declared:
        if cells.category(dimension.name) not in spelling:
            listed = ", ".join(f"'{name}'" for name in sorted(found)[:30] if not names.is_prose(name))
            raise EmobiasError(f"{file} has no dimension '{dimension.name}' (--rating). It has {listed or 'others'}.")
    chosen = [Declared(spelling[cells.category(dimension.name)], dimension.bounds) for dimension in declared]
    chosen = chosen or [Declared(name, whole.bounds if whole else None) for name in sorted(found)]
    if not chosen:
        raise EmobiasError(f"{file} names no dimension in any row. Check --dimension.")
    refuse_many_dimensions(file, chosen)
    return chosen


def unstack(table: pl.DataFrame, dimensions: Sequence[Rated]) -> Pairs:
    """From reader, key, dimension, value and row. Of a repeated reader, text and dimension the last is kept."""
    # Rows without a reader or a text stay apart, for the gate to report.
    apart = pl.when(pl.col("reader").is_null() | pl.col("key").is_null()).then("row").alias("apart")
    table = table.with_columns(apart)
    identity = ["reader", "key", "apart"]
    pairs = table.group_by(identity, maintain_order=True).agg(pl.col("row").first()).with_row_index("pair")
    given = table.drop_nulls("value").join(pairs.drop("row"), on=identity, nulls_equal=True, maintain_order="left")
    parts = given.select("dimension", "pair", "value", "row").partition_by("dimension", as_dict=True)
    rated, shown = [], pairs["row"].to_numpy().copy()
    repeats = np.zeros(len(pairs), np.int64)
    for dimension in dimensions:
        part = parts.get((dimension.name,), given.clear())
        repeats = np.maximum(repeats, np.bincount(part["pair"].to_numpy(), minlength=len(pairs)) - 1)
        part = part.filter(pl.col("pair").is_last_distinct())
        values, rows, at = np.full(len(pairs), np.nan), shown.copy(), part["pair"].to_numpy()
        values[at], rows[at] = part["value"].to_numpy(), part["row"].to_numpy()
        rated.append(replace(dimension, values=pl.Series(values), rows=pl.Series(rows)))
        if dimension.bounds:
            # A pair has one row number, so it is that of the rating which the gate will complain of.
            outside = (values < dimension.bounds[0]) | (values > dimension.bounds[1])
            shown[outside] = rows[outside]
    return Pairs(pairs["reader"], pairs["key"], rated, pl.Series(shown), repeated=int(repeats.sum()))
