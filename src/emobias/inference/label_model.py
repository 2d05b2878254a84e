"""The classifier that is registered: a scorer and a decision for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer, Schema
from emobias.encoders.familiarity import Familiarity
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.decision import Decision
from emobias.inference.scorers import Scorer
from emobias.inference.topic_rule import OUTLIER, TopicRule
from emobias.inference.words import remove_words

TEXTS_AT_ONCE = 20_000
CLASS_SEPARATOR = "; "


@dataclass(frozen=True)
class FamiliarTexts:
    """It reads a text as the classifier does, so that no text is encoded twice."""

    encoder: EncoderSpec
    removed_words: tuple[str, ...]
    familiarity: Familiarity

    def unfamiliar(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        return self.familiarity.unfamiliar(encoder(self.encoder, remove_words(texts, self.removed_words)))


@dataclass(frozen=True)
class LayerModel:
    layer: Layer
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
    familiar: FamiliarTexts | None = None
    """None in format 1."""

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
        unfamiliar = self.familiar.unfamiliar(texts, encoder) if self.familiar else [None] * len(texts)
        columns |= {"text_topic": names.gather(topics), "text_unfamiliar": pl.Series(unfamiliar, dtype=pl.Boolean)}
        return pl.DataFrame(columns)


def class_lists(labels: np.ndarray, layer: Layer) -> pl.Series:
    """A true/false matrix as the names of each row's classes."""
    held = [pl.when(pl.Series(column)).then(pl.lit(name)) for name, column in zip(layer.classes, labels.T, strict=True)]
    return pl.select(pl.concat_list(held).list.drop_nulls()).to_series()
