"""The classifier that is registered: a scorer and a decision for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer, Schema
from emobias.encoders.familiarity import Familiarity
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.decision import Decision
from emobias.inference.explanation import MOST_WORDS_TRIED, supporting_words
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
    topic_words: tuple[tuple[str, ...], ...] = ()
    """Each topic's top words. Empty before format 3."""

    def predict(self, texts: Sequence[str], encoder: Encoder, explain: bool = False) -> pl.DataFrame:
        """A row for each text: each layer's label and probabilities, and the topic, which is null for an outlier."""
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        listed = list(distinct)
        at_once = TEXTS_AT_ONCE // (MOST_WORDS_TRIED if explain else 1)
        pieces = (listed[start : start + at_once] for start in range(0, max(len(listed), 1), at_once))
        table = pl.concat(self._predict(piece, encoder, explain) for piece in pieces)
        return table[np.array([distinct[text] for text in texts], dtype=int)]

    def _predict(self, texts: Sequence[str], encoder: Encoder, explain: bool) -> pl.DataFrame:
        topics = self.topic_rule(texts, encoder) if self.topic_rule else np.full(len(texts), OUTLIER)
        columns: dict[str, pl.Series | np.ndarray] = {}
        for model in self.layers:
            probabilities, labels = model(texts, topics, encoder)
            columns[f"{model.layer.name}_predicted"] = class_lists(labels, model.layer).list.join(CLASS_SEPARATOR)
            for name, column in zip(model.layer.classes, probabilities.T, strict=True):
                columns[f"{model.layer.name}_probability_{name}"] = column.round(4)
            if explain:
                columns |= self._explained(model, texts, labels, topics, encoder)
        names = pl.Series([*(self.topic_rule.names if self.topic_rule else ()), None], dtype=pl.String)
        unfamiliar = self.familiar.unfamiliar(texts, encoder) if self.familiar else [None] * len(texts)
        columns |= {"text_topic": names.gather(topics), "text_unfamiliar": pl.Series(unfamiliar, dtype=pl.Boolean)}
        return pl.DataFrame(columns)

    def _explained(
        self, model: LayerModel, texts: Sequence[str], labels: np.ndarray, topics: np.ndarray, encoder: Encoder
    ) -> dict[str, pl.Series]:
        # Probabilities don't depend on the topic.
        words = supporting_words(texts, labels, lambda some: model(some, np.full(len(some), OUTLIER), encoder)[0])
        of_topic = [
            [word for word in own if topic != OUTLIER and word in self.topic_words[topic]] if self.topic_words else None
            for own, topic in zip(words, topics, strict=True)
        ]
        listed: dict[str, Sequence[list[str] | None]] = {"words": words, "topic_words": of_topic}
        return {
            f"{model.layer.name}_{name}": pl.Series(own, dtype=pl.List(pl.String)).list.join(CLASS_SEPARATOR)
            for name, own in listed.items()
        }


def class_lists(labels: np.ndarray, layer: Layer) -> pl.Series:
    """A true/false matrix as the names of each row's classes."""
    held = [pl.when(pl.Series(column)).then(pl.lit(name)) for name, column in zip(layer.classes, labels.T, strict=True)]
    return pl.select(pl.concat_list(held).list.drop_nulls()).to_series()
