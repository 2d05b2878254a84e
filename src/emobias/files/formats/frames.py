"""What Python callers hand over in place of a file."""

from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files.cells import as_strings, column_of

_NARROW_FLOATS = {"float16": pl.Float16, "float32": pl.Float32}


def as_frame(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if not isinstance(table, pl.DataFrame):
        if not hasattr(table, "reset_index") or not hasattr(table, "columns"):
            raise EmobiasError(
                f"Give a file's path, or a pandas or polars DataFrame; this is a {type(table).__name__}."
            )
        return _from_pandas(table)
    objects = [name for name, kind in table.schema.items() if kind == pl.Object]
    return table.with_columns(as_strings(table[name]).alias(name) for name in objects) if objects else table


def _from_pandas(table: Any) -> pl.DataFrame:
    """By way of lists, since a column of JSON records may mix numbers and words."""
    # A named index is a column to its owner, and often the readers.
    if named := [name for name in table.index.names if name is not None and name not in table.columns]:
        table = table.reset_index(named)
    if not table.columns.is_unique:
        raise EmobiasError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'. Rename one.")
    columns = []
    listed = table.to_numpy(dtype=object, na_value=None).T.tolist()
    for name, kind, cells in zip(map(str, table.columns), table.dtypes, listed, strict=True):
        cells = (
            [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
            if str(kind) == "object"
            else cells
        )
        # A narrow float keeps its type, which tells how many digits of an id it can hold.
        column = pl.Series(name, cells, _NARROW_FLOATS.get(str(kind).lower()), strict=False)
        # polars turns what doesn't fit a column's type into null.
        if column.dtype == pl.Object or column.null_count() > cells.count(None):
            column = column_of(cells).alias(name)
        columns.append(column)
    return pl.DataFrame(columns)
