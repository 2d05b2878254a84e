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
import emobias.inference
from emobias.core.imports import PACKAGE, files_behind
from emobias.inference.checksums import STATE, write_checksums
from emobias.inference.predictor import Predictor
from emobias.inference.reader_model import ReaderModel
from emobias.inference.saved import Model

INFERENCE_NEEDS = (
    "icu4py",
    "mlflow",
    "numpy",
    "pandas",
    "polars",
    "pyarrow",
    "pydantic",
    "regex",
    "safetensors",
    "scipy",
    "threadpoolctl",
    "torch",
    "tqdm",
    "transformers",
)


def package_model(predictor: Predictor, folder: Path) -> None:
    import mlflow.pyfunc

    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        saved = predictor.save(Path(scratch, "model"))
        mlflow.pyfunc.save_model(
            str(folder),
            python_model=str(PACKAGE / "inference" / "pyfunc.py"),
            artifacts={"state": str(saved / STATE)},
            code_paths=[str(_copy_inference_code(Path(scratch, PACKAGE.name)))],
            signature=_signature(predictor.model),
            # A local label such as +cpu names a build that the package index doesn't have.
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in INFERENCE_NEEDS],
        )
        shutil.copyfile(saved / "README.md", folder / "README.md")
    write_checksums(folder)


def _copy_inference_code(copy: Path) -> Path:
    files = {file.relative_to(PACKAGE) for file in files_behind(emobias.__name__, emobias.inference.__name__)}
    for file in files | {folder / "__init__.py" for one in files for folder in one.parents}:
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PACKAGE / file, copy / file)
    return copy


def _signature(model: Model) -> Any:
    """It names no inputs, since MLflow would drop every other field, a misspelt one too, before the model saw it."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import ColSpec, ParamSchema, ParamSpec, Schema

    if isinstance(model, ReaderModel):
        parts, dimensions = ("predicted", "median", "low", "high"), model.schema.dimensions
        outputs = [ColSpec("double", f"{dimension.name}_{part}") for dimension in dimensions for part in parts]
        layers, about = model.schema.voted, [ColSpec("long", "history_texts"), ColSpec("boolean", "text_known")]
    else:
        outputs, layers = [], tuple(one.layer for one in model.layers)
        about = [ColSpec("string", "text_topic", required=False)]
    outputs += [ColSpec("string", f"{layer.name}_predicted") for layer in layers]
    outputs += [ColSpec("double", f"{layer.name}_probability_{name}") for layer in layers for name in layer.classes]
    outputs += about
    outputs.append(ColSpec("boolean", "text_unfamiliar", required=False))
    return ModelSignature(None, Schema(outputs), ParamSchema([ParamSpec("distribution", "boolean", False)]))
