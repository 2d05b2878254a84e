"""The script that MLflow runs to load a model, in place of a pickle."""

from pathlib import Path
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

from emobias.core.errors import EmobiasError
from emobias.registry.predictor import Predictor
from emobias.registry.saved import load_state


class Served(PythonModel):
    def load_context(self, context: Any) -> None:
        self.predictor = Predictor(load_state(Path(context.artifacts["state"])))

    # MLflow would read an annotation on the input as a second signature.
    def predict(self, context: Any, model_input, params: dict[str, Any] | None = None) -> Any:  # type: ignore[no-untyped-def]  # noqa: ANN001
        try:
            return self.predictor.answer(model_input, bool((params or {}).get("distribution"))).to_pandas()
        except EmobiasError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


set_model(Served())
