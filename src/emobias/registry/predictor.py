"""A model from a folder or from the registry. The script inside a model of format 1 imports `Predictor` from here."""

from pathlib import Path

from emobias.inference.predictor import Predictor


def load(model: str | Path, workspace: str | Path = ".") -> Predictor:
    """`model` is a folder, or a URI in the workspace's registry or in the one that MLFLOW_TRACKING_URI names."""
    if ":/" not in str(model):
        return Predictor.load(model)
    from emobias.registry.tracking import downloaded

    with downloaded(str(model), Path(workspace)) as folder:
        return Predictor.load(folder)
