"""Reading a saved model, without importing MLflow."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from emobias.core.errors import EmobiasError
from emobias.core.stored import restore
from emobias.readers.profile.model import ReaderModel
from emobias.registry.card import Card
from emobias.registry.checksums import STATE, verify
from emobias.topics.model import LabelModel

Model = ReaderModel | LabelModel
KINDS: dict[str, type[Model]] = {"readers": ReaderModel, "labels": LabelModel}


def load_model(folder: Path) -> Model:
    return load_state(folder / STATE)


def load_state(state: Path) -> Model:
    """The script inside every saved model calls this, so its name and argument stay."""
    verify(state.parent.parent)
    kind = _kind(state)
    return restore(KINDS[kind], state / kind)


def load_card(folder: Path) -> Card:
    verify(folder, f"{STATE}/card.*")
    return restore(Card, folder / STATE / "card")


def load_weights(folder: Path) -> dict[str, np.ndarray]:
    return load_file(folder / STATE / f"{_kind(folder / STATE)}.safetensors")


def model_hash(folder: Path) -> str:
    """Of all that decides a prediction: the state and the code. MLflow's own files hold the time of saving."""
    digest = hashlib.sha256()
    for file in (
        *sorted((folder / STATE).glob(f"{_kind(folder / STATE)}.*")),
        *sorted((folder / "code").rglob("*.py")),
    ):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _kind(state: Path) -> str:
    for kind in KINDS:
        if (state / f"{kind}.json").exists():
            return kind
    raise EmobiasError(
        f"{state.parent.parent} isn't a saved model. Give a folder such as models/<corpus>/readers, or a models:/ URI."
    )
