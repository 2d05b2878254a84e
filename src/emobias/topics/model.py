"""The classifier that is registered: a scorer and a decision for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer, Schema
from emobias.encoders.spec import Encoder
from emobias.topics.classifiers.choice import Scorer
from emobias.topics.decision import Decision
from emobias.topics.labelled import class_lists
from emobias.topics.mitigations import Mitigation
from emobias.topics.topics import OUTLIER, TopicRule
from emobias.topics.words import remove_words

TEXTS_AT_ONCE = 20_000
CLASS_SEPARATOR = "; "


@dataclass(frozen=True)
class LayerModel:
    layer: Layer
    mitigation: Mitigation
    removed_words: tuple[str, ...]
    scorer: Scorer
    decision: Decision

    def __call__(self, texts: Sequence[str], topics: np.ndarray, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and labels."""
        return self.decision(self.scorer(remove_words(texts, self.removed_words), encoder), topics)


@dataclass(frozen=True)
class LabelModel:
    schema: Schema
    layers: tuple[LayerModel, ...]
    topic_rule: TopicRule | None

    def predict(self, texts: Sequence[str], encoder: Encoder) -> pl.DataFrame:
        """A row for each text: each layer's label and probabilities, and the topic, which is null for an outlier."""
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        listed = list(distinct)
        pieces = (listed[start : start + TEXTS_AT_ONCE] for start in range(0, max(len(listed), 1), TEXTS_AT_ONCE))
        table = pl.concat(self._predict(piece, encoder) for piece in pieces)
        return table[np.array([distinct[text] for text in texts], dtype=int)]

    def _predict(self, texts: Sequence[str], encoder: Encoder) -> pl.DataFrame:
        topics = self.topic_rule(texts, encoder) if self.topic_rule else np.full(len(texts), OUTLIER)
        columns: dict[str, pl.Series | np.ndarray] = {}
        for model in self.layers:
            probabilities, labels = model(texts, topics, encoder)
            columns[f"{model.layer.name}_predicted"] = class_lists(labels, model.layer).list.join(CLASS_SEPARATOR)
            for name, column in zip(model.layer.classes, probabilities.T, strict=True):
                columns[f"{model.layer.name}_probability_{name}"] = column.round(4)
        names = pl.Series([*(self.topic_rule.names if self.topic_rule else ()), None], dtype=pl.String)
        return pl.DataFrame(columns | {"text_topic": names.gather(topics)})
