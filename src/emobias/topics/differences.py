"""Two topic audits of the same texts and topics, paired text by text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimated
from emobias.corpus.schema import Layer
from emobias.topics.labelled import Labelled
from emobias.topics.scores import TextBootstrap

ROW = "layer", "text_id", "topic", "truth"


def audit_differences(first: pl.DataFrame, second: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """From the audits' `predictions`: the second's F1 less the first's, for each layer and method that both have."""
    rows = [side.select(*ROW, "held_out").unique().sort("layer", "text_id", "held_out") for side in (first, second)]
    if not rows[0].equals(rows[1]):
        raise EmobiasError(
            "The topic audits have different texts, labels or topics. Run both on the same labels, with the same seed "
            "and settings for `topics`, or the same --topic."
        )
    for (layer,), texts in (
        first.unique(["layer", "text_id"]).sort("layer", "text_id").group_by("layer", maintain_order=True)
    ):
        sides = [side.filter(layer=layer) for side in (first, second)]
        classes = (
            pl.concat(side[name].explode() for side in sides for name in ("truth", "predicted")).drop_nulls().unique()
        )
        topics, ids, held_out = (
            texts["topic"].to_numpy(),
            texts["text_id"].to_numpy(),
            sides[0]["held_out"].unique().sort(),
        )
        data = Labelled(
            Layer(name=layer, classes=tuple(classes)),
            ids,
            ids,
            _matrix(texts["truth"], classes),
            topics,
            topics,
            topics,
            int(topics.max()) + 1,
            ids,
            texts["group_id"].to_numpy(),
        )
        bootstrap = TextBootstrap.of(data, 0)
        for method in (name for name in sides[0]["method"].unique(maintain_order=True) if name in sides[1]["method"]):
            said = (
                _matrix(side.filter(method=method).sort("draw", "held_out", "text_id")["predicted"], classes)
                for side in sides
            )
            shape, none_against = (-1, len(held_out), *data.targets.shape), np.zeros(len(data), dtype=bool)
            a, b = (bootstrap.measures(own.reshape(shape), held_out.to_list(), none_against) for own in said)
            for measure in ("cross_topic", "in_topic"):
                about = {"layer": layer, "measure": measure, "scenario": method}
                yield (
                    about | {"first": a[measure].value, "second": b[measure].value} | estimated(b[measure] - a[measure])
                )


def _matrix(listed: pl.Series, classes: pl.Series) -> np.ndarray:
    return np.column_stack([listed.list.contains(pl.lit(name)).to_numpy() for name in classes])
