"""Saving a model as an MLflow pyfunc that carries its own inference code."""

import logging
import os
import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import emobias
from emobias.core.stored import store
from emobias.readers.profile.model import ReaderModel
from emobias.registry.card import Card
from emobias.registry.checksums import STATE, write_checksums
from emobias.registry.saved import KINDS, Model

INFERENCE_NEEDS = (
    "mlflow",
    "numpy",
    "pandas",
    "polars",
    "pyarrow",
    "pydantic",
    "regex",
    "rich",
    "safetensors",
    "scipy",
    "threadpoolctl",
    "torch",
    "transformers",
)
NOT_FOR_INFERENCE = (
    "__pycache__",
    "cli",
    "api.py",
    "flows",
    "pipeline",
    "report",
    "catalog",
    "demo",
    "gates",
    "translation",
    "networks",
)


def save_model(model: Model, card: Card, folder: Path) -> None:
    import mlflow.pyfunc

    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    kind = next(name for name, kind in KINDS.items() if isinstance(model, kind))
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        state, code = Path(scratch, STATE.name), Path(scratch, "emobias")
        store(model, KINDS[kind], state / kind)
        store(card, Card, state / "card")
        shutil.copytree(Path(emobias.__file__).parent, code, ignore=shutil.ignore_patterns(*NOT_FOR_INFERENCE))
        mlflow.pyfunc.save_model(
            str(folder),
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            artifacts={"state": str(state)},
            code_paths=[str(code)],
            signature=_signature(model),
            # A local label such as +cpu names a build that the package index doesn't have.
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in INFERENCE_NEEDS],
        )
    (folder / "README.md").write_text(card.markdown(), encoding="utf-8")
    write_checksums(folder)


def _signature(model: Model) -> Any:
    """It names no inputs, since MLflow would drop every other field, a misspelt one too, before the model saw it."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import ColSpec, ParamSchema, ParamSpec, Schema

    if isinstance(model, ReaderModel):
        parts, dimensions = ("predicted", "median", "low", "high"), model.schema.dimensions
        outputs = [ColSpec("double", f"{dimension.name}_{part}") for dimension in dimensions for part in parts]
        outputs += [ColSpec("long", "history_texts"), ColSpec("boolean", "text_known")]
    else:
        outputs = [ColSpec("string", f"{one.layer.name}_predicted") for one in model.layers]
        outputs += [
            ColSpec("double", f"{one.layer.name}_probability_{name}")
            for one in model.layers
            for name in one.layer.classes
        ]
        outputs.append(ColSpec("string", "text_topic", required=False))
    outputs.append(ColSpec("boolean", "text_unfamiliar", required=False))
    return ModelSignature(None, Schema(outputs), ParamSchema([ParamSpec("distribution", "boolean", False)]))
