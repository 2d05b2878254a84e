"""A model as a folder, without MLflow."""

from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.stored import restore, store
from emobias.inference.card import Card
from emobias.inference.checksums import STATE, verify
from emobias.inference.label_model import LabelModel
from emobias.inference.reader_model import ReaderModel

Model = ReaderModel | LabelModel
KINDS: dict[str, type[Model]] = {"readers": ReaderModel, "labels": LabelModel}


def save_state(model: Model, state: Path) -> None:
    kind = next(name for name, kind in KINDS.items() if isinstance(model, kind))
    store(model, KINDS[kind], state / kind)


def load_state(state: Path) -> Model:
    verify(state.parent.parent)
    kind = kind_in(state)
    return restore(KINDS[kind], state / kind)


def load_card(folder: Path) -> Card:
    verify(folder, f"{STATE}/card.*")
    return restore(Card, folder / STATE / "card")


def kind_in(state: Path) -> str:
    for kind in KINDS:
        if (state / f"{kind}.json").exists():
            return kind
    raise EmobiasError(
        f"{state.parent.parent} isn't a saved model. Give a folder such as models/<corpus>/readers, or a models:/ URI."
    )
