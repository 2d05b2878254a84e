"""The bodies of MLflow's server: from a request's to a table, with every field and id as it was sent, and back."""

import json
import sys
from typing import Any

import pandas as pd
import polars as pl
from mlflow.exceptions import MlflowException

from emobias.core.errors import EmobiasError

SERVER = "mlflow.pyfunc.scoring_server"


def as_table(body: Any) -> pd.DataFrame:
    """MLflow makes a frame of `dataframe_records` and `dataframe_split`, and leaves the other forms as arrays."""
    if isinstance(body, pd.DataFrame):
        return body
    try:
        plain = json.loads(json.dumps(body, default=lambda array: array.tolist()))
        one_row = isinstance(plain, dict) and not any(isinstance(value, list) for value in plain.values())
        return pd.DataFrame([plain] if one_row else plain, dtype=object)
    except (AttributeError, TypeError, ValueError):
        raise EmobiasError("The request isn't a table. Send its rows as dataframe_records.") from None


class _QuickRecords(pd.DataFrame):
    """The server asks a frame for its records, for which pandas makes a Series of each column."""

    def to_dict(self, orient: str = "dict", **options: Any) -> Any:
        if orient != "records" or options:
            return super().to_dict(orient, **options)
        names = self.columns.tolist()
        return [dict(zip(names, row, strict=True)) for row in self.to_numpy(object).tolist()]


def as_answer(table: pl.DataFrame) -> pd.DataFrame:
    # pandas turns a null into NaN, which MLflow would send as it is, though JSON has no such value.
    columns = {
        column.name: pd.Series(column.to_list(), dtype=object) if column.has_nulls() else column.to_numpy()
        for column in table.get_columns()
    }
    return (_QuickRecords if f"{SERVER}.app" in sys.modules else pd.DataFrame)(columns)


def keep_csv_cells_as_text() -> None:
    """The server's own parser turns the ids 007 and 7 into one number, and NA into a blank.

    It has no setting for that but an input signature, which drops every field that it doesn't name. So the function
    is replaced, for models without one.
    """
    server: Any = sys.modules.get(SERVER)
    if server is not None and not hasattr(server, "parse_csv_by_signature"):
        server.parse_csv_by_signature = server.parse_csv_input
        server.parse_csv_input = lambda csv_input, schema=None: (
            server.parse_csv_by_signature(csv_input, schema) if schema else _read_csv(csv_input)
        )


def _read_csv(body: Any) -> pd.DataFrame:
    try:
        # As a row, since pandas renames a repeated header, and makes an index of cells that have none.
        cells = pd.read_csv(body, header=None, dtype=str, keep_default_na=False, na_values=[""])
    except ValueError as error:
        raise MlflowException.invalid_parameter_value(f"The request isn't valid CSV. {error}") from None
    return cells[1:].set_axis(cells.iloc[0].fillna("").tolist(), axis=1)
