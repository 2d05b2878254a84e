"""The script that MLflow runs to load a model, in place of a pickle."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

from emobias.core.errors import EmobiasError
from emobias.inference.bodies import as_answer, as_table, keep_csv_cells_as_text
from emobias.inference.predictor import Predictor
from emobias.inference.saved import load_state


class Served(PythonModel):
    def load_context(self, context: Any) -> None:
        self.predictor = Predictor(load_state(Path(context.artifacts["state"])))
        keep_csv_cells_as_text()

    def predict(self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        try:
            table = self.predictor.answer(as_table(model_input), bool((params or {}).get("distribution")))
        except EmobiasError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return as_answer(table)


set_model(Served())
