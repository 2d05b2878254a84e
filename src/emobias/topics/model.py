"""The classifier that is registered: refitted on every text, with the mitigation that validation favoured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.core.estimates import Validation
from emobias.corpus.schema import Layer, Schema
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.spec import Encoder
from emobias.topics.classifiers.choice import Classifier, Scorer
from emobias.topics.classifiers.lessons import Lesson
from emobias.topics.classifiers.probe import ProbeScorer
from emobias.topics.decision import Decision, fit_decision, majority
from emobias.topics.familiar import FamiliarTexts, fit_familiar_texts
from emobias.topics.labelled import PARTS, Labelled, class_lists
from emobias.topics.mitigations import BASELINE, Mitigation
from emobias.topics.protocol import course_for
from emobias.topics.scores import Judge
from emobias.topics.topics import OUTLIER, TopicRule, Topics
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


def why_no_classifier(data: Labelled) -> str | None:
    if len(np.unique(data.parts)) < PARTS or len(np.unique(data.targets, axis=0)) < 2:
        return f"A classifier for '{data.layer.name}' needs at least {PARTS} different texts, and two different labels."
    return None


def fit_layer(
    data: Labelled, topics: Topics, classifier: Classifier, mitigation: Mitigation = BASELINE, seed: int = 0
) -> tuple[LayerModel, Validation]:
    """Outliers take part. Probabilities are calibrated, and the model validated, on scores from out of fold."""
    course = course_for(data, mitigation, topics.words, seed)

    def lesson(validating: np.ndarray, rotation: int) -> Lesson:
        train, validation = np.flatnonzero(~validating), np.flatnonzero(validating)
        return Lesson(train, validation, validation, mitigation.weights(data[train]), rotation)

    lessons = [lesson(data.parts == part, part) for part in range(classifier.rotations)]
    everything = lesson(np.zeros(len(data), dtype=bool), 0)
    classifier.announce(course, [*lessons, everything], 1)
    outcomes = classifier.outcomes(course, lessons)
    held = data[np.concatenate([lesson.validation for lesson in lessons])]
    scores = np.concatenate([outcome.scores for outcome in outcomes])
    boosts = mitigation.boosts(data)

    def decision_on(rows: np.ndarray) -> Decision:
        return fit_decision(scores[rows], held.targets[rows], held.topics_by_rule[rows], data.layer.multi_label, boosts)

    # Thresholds that were judged on their own texts would let pure noise beat the majority class.
    labels, turns = np.empty_like(held.targets), np.unique(held.copies, return_inverse=True)[1] % PARTS
    for turn in np.unique(turns):
        labels[turns == turn] = decision_on(turns != turn)(scores[turns == turn], held.topics_by_rule[turns == turn])[1]

    judge = Judge.of(held, seed)
    draws = judge.f1(labels)
    trivial = judge.f1(np.tile(majority(held.targets, data.layer.multi_label), (len(held), 1)))[0]
    validation = Validation(
        "micro-F1", "the majority class", float(draws[0]), float(trivial), tuple(draws[1:].tolist())
    )

    setting = float(np.median([outcome.setting for outcome in outcomes]))
    scorer, decision = classifier.refit(course, everything, setting), decision_on(turns >= 0)
    return LayerModel(data.layer, mitigation, mitigation.removed_words(topics.words), scorer, decision), validation
