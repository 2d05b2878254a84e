"""The classifier that is registered: a scorer and a decision for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer, Schema
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.spec import Encoder
from emobias.topics.classifiers.choice import Scorer
from emobias.topics.classifiers.probe import ProbeScorer
from emobias.topics.decision import Decision
from emobias.topics.familiar import FamiliarTexts, fit_familiar_texts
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
    familiar: FamiliarTexts | None = None
    """None in format 1."""

    def with_familiarity(self, texts: Sequence[str], encoder: Encoder, seed: int = 0) -> "LabelModel":
        """From the training texts. A fine-tuned classifier has no vectors to share, so the topics' stand in."""
        first = self.layers[0]
        if isinstance(first.scorer, ProbeScorer):
            spec, removed = first.scorer.encoder, first.removed_words
        else:
            spec, removed = self.topic_rule.encoder if self.topic_rule else sentence_spec(self.schema.language), ()
        return replace(self, familiar=fit_familiar_texts(texts, spec, removed, encoder, seed))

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
