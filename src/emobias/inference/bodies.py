"""From the body of a request to MLflow's server to a table, with every field and id as it was sent."""

import json
import sys
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from emobias.core.errors import EmobiasError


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


def keep_csv_cells_as_text() -> None:
    """The server's own parser turns the ids 007 and 7 into one number, and NA into a blank.

    It has no setting for that but an input signature, which drops every field that it doesn't name. So the function
    is replaced, for models without one.
    """
    server: Any = sys.modules.get("mlflow.pyfunc.scoring_server")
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
