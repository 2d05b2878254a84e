"""The texts behind an audit's figures."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from emobias.inference.label_model import class_lists
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE
from emobias.topics.mitigations import NAMES

EXAMPLES_EACH, SAMPLES_EACH = 2, 3


def samples(data: Labelled, seed: int) -> pl.DataFrame:
    """Different texts of each topic and class, at random. `data` has no outliers."""
    order = np.random.default_rng(seed).permutation(len(data))
    places, classes = np.nonzero(data.targets[order])
    rows = order[places]
    cells = pl.DataFrame({"topic": data.topics[rows], "class": classes, "text_id": data.text_ids[rows]})
    cells = cells.with_columns(text=pl.Series(data.texts.tolist(), dtype=pl.String)[rows])
    cells = cells.unique(["topic", "class", "text"], keep="first", maintain_order=True)
    drawn = cells.group_by("topic", "class").head(SAMPLES_EACH).sort("topic", "class", maintain_order=True)
    return drawn.with_columns(pl.Series("class", data.layer.classes)[drawn["class"]])


def changed_predictions(data: Labelled, predictions: Mapping[str, np.ndarray], tested: np.ndarray) -> pl.DataFrame:
    """Table 3 of the paper: texts of a held-out topic that a mitigation mends, and ones that it breaks."""
    rows = np.flatnonzero(tested)
    rows = rows[np.argsort([abs(len(text) - 90) for text in data.texts[rows]], kind="stable")]  # Readable in a table.
    said = {name: predicted[rows] for name, predicted in predictions.items() if name in (BASELINE.name, *NAMES)}
    right = {name: (labels == data.targets[rows]).all(axis=1) for name, labels in said.items()}
    picks = {
        int(place)
        for name in said
        for changed, count in (
            (right[name] > right[BASELINE.name], EXAMPLES_EACH),
            (right[name] < right[BASELINE.name], 1),
        )
        for place in np.flatnonzero(changed)[:count]
    }
    places = np.array(sorted(picks), dtype=int)
    return example_table(data[rows[places]], {name: labels[places] for name, labels in said.items()})


def example_table(data: Labelled, predictions: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """Each prediction is texts × classes, and becomes a column."""
    texts = {"text_id": data.text_ids, "text": pl.Series(data.texts.tolist(), dtype=pl.String), "topic": data.topics}
    labels = {"truth": data.targets, **predictions}
    return pl.DataFrame(texts | {name: class_lists(own, data.layer) for name, own in labels.items()})
