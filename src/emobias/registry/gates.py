"""What must hold of a saved model: its files load, and give sane answers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load_file

from emobias.corpus.gates.rules import Place, Rule
from emobias.corpus.rows import Rows
from emobias.encoders.spec import Encoder
from emobias.inference.checksums import STATE
from emobias.inference.label_model import LabelModel
from emobias.inference.saved import kind_in, load_card, load_state

TEXTS_TRIED = 20
ROUNDING = 1e-4


def model_rules(folder: Path, texts: Sequence[str], encoder: Encoder) -> Iterator[Rule]:
    state, texts = folder / STATE, list(texts[:TEXTS_TRIED])
    model, place = load_state(state), Place(f"{folder.parent.name}/{folder.name}")
    weights = load_file(state / f"{kind_in(state)}.safetensors").values()
    yield place.holds("weights", [np.isfinite(array).all().item() for array in weights], "a weight that isn't finite")
    scores = [one.score for one in load_card(folder).validation.values()]
    yield place.holds("validation score", [not (score or 0) > 100 for score in scores], "an impossible score")
    if isinstance(model, LabelModel):
        table = model.predict(texts, encoder).select(pl.col(pl.Float64, pl.Float32))
        yield place.within("probabilities", table.unpivot()["value"], (0, 1), "a value that is no probability")
        return
    table = model.predict(Rows(texts, [None] * len(texts), np.empty((len(texts), 0))), None, encoder)
    for layer in model.schema.voted:
        values = pl.concat(table[f"{layer.name}_probability_{name}"] for name in layer.classes)
        yield place.within(layer.name, values, (0, 1), "a value that is no probability")
    for one in model.schema.dimensions:
        values = pl.concat(table[f"{one.name}_{part}"] for part in ("predicted", "median", "low", "high"))
        yield place.within(one.name, values, (one.low - ROUNDING, one.high + ROUNDING), "a prediction off the scale")
