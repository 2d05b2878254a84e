"""Two topic audits of the same texts and topics, paired text by text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimated
from emobias.corpus.schema import Layer
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE
from emobias.topics.pooled import KNOWN_TOPIC, NEW_TOPIC, Pooled, PooledBootstrap
from emobias.topics.scores import Measures, TextBootstrap

ROW = "layer", "text_id", "topic", "truth"


def audit_differences(first: pl.DataFrame, second: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """From the audits' `predictions`: the second's F1 less the first's, for each layer and method that both have."""
    told_apart = [*ROW, "held_out", *["tested_on", "draw"] * ("tested_on" in first.columns)]
    rows = [
        side.filter(method=BASELINE.name).select([name for name in told_apart if name in side.columns])
        for side in (first, second)
    ]
    if first.columns != second.columns or not rows[0].sort(pl.all()).equals(rows[1].sort(pl.all())):
        raise EmobiasError(
            "The topic audits have different texts, labels or topics. Run both on the same labels, with the same seed "
            "and protocol, and the same settings for `topics` or the same --topic."
        )
    for (layer,), texts in (
        first.unique(["layer", "text_id"]).sort("layer", "text_id").group_by("layer", maintain_order=True)
    ):
        sides = [side.filter(layer=layer) for side in (first, second)]
        classes = (
            pl.concat(side[name].explode() for side in sides for name in ("truth", "predicted")).drop_nulls().unique()
        )
        topics, ids = texts["topic"].to_numpy(), texts["text_id"].to_numpy()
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
        for method in (name for name in sides[0]["method"].unique(maintain_order=True) if name in sides[1]["method"]):
            a, b = (_measures(side.filter(method=method), data, classes) for side in sides)
            for measure in ("cross_topic", "in_topic"):
                about = {"layer": layer, "measure": measure, "scenario": method}
                yield (
                    about | {"first": a[measure].value, "second": b[measure].value} | estimated(b[measure] - a[measure])
                )


def _measures(own: pl.DataFrame, data: Labelled, classes: pl.Series) -> Measures:
    """Of one method's predictions."""

    def said(rows: pl.DataFrame, *order: str) -> np.ndarray:
        return _matrix(rows.sort("draw", *order, "text_id")["predicted"], classes).reshape(-1, *data.targets.shape)

    none_against = np.zeros(len(data), dtype=bool)
    if own.get_column("tested_on", default=pl.Series()).count():
        pooled = Pooled(*(said(own.filter(tested_on=kind)) for kind in (NEW_TOPIC, KNOWN_TOPIC)))
        return PooledBootstrap.of(data, len(pooled.new_topic), 0).measures(pooled, ~none_against, none_against)
    held_out = own["held_out"].unique().sort().to_list()
    by_model = said(own, "held_out").reshape(-1, len(held_out), *data.targets.shape)
    return TextBootstrap.of(data, 0).measures(by_model, held_out, none_against)


def _matrix(listed: pl.Series, classes: pl.Series) -> np.ndarray:
    return np.column_stack([listed.list.contains(pl.lit(name)).to_numpy() for name in classes])
