"""How long each answer took."""

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.files import blanks, cells, names
from emobias.files.answers import Rows
from emobias.files.roles import Roles
from emobias.files.sheet import Sheet


def times_table(main: Sheet, rows: Rows, wanted: str | None, roles: Roles) -> pl.DataFrame | None:
    """key, reader, row and value. A row of the file that holds several texts shares its time out among them."""
    called = [name for name in roles.free(main, main.columns) if names.fold(name.rpartition(".")[2]) in names.TIME]
    if wanted and rows.readers is None:
        raise EmobiasError(f"--time is for screening readers, and {main.name} names none. Pass --reader COL too.")
    if rows.readers is None or not (wanted or len(called) == 1):
        return None
    column = main.require(wanted, "--time") if wanted else called[0]
    written = blanks.answers(cells.all_as_strings(main, [column]), column)
    times = cells.convert(written, cells.RatingParser({}).number, pl.Float64).fill_nan(None)
    if wanted:
        main.refuse(
            times.is_null() & written.is_not_null(), column, "no number", "Give each time in one unit, such as seconds."
        )
    elif 2 * times.count() > len(times):
        roles.give(main, column, "time", inferred=True)
    else:
        return None
    table = main.places.select("^(row|file)$").with_columns(key=rows.keys, reader=rows.readers, value=times)
    shared_out = pl.col("value") / pl.col("key").n_unique().over("^(row|file)$", "reader")
    return table.with_columns(shared_out).filter(pl.col("value") > 0, pl.col("value").is_finite()).drop_nulls("reader")
