"""The default protocol: every text is scored once in each of several draws of topics, and the texts are pooled.

Each draw is cut into folds in three ways, and a model is trained without each fold. The folds are the topics; or the
topics shuffled among texts with the same labels; or the topics shuffled among all texts, so that every topic is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from emobias.core.estimates import DRAWS, PERCENT, Resampled, bootstrap_weights
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.association import against_topic
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Partition
from emobias.topics.controls import LABEL_CONTROL, SIZE_CONTROL, Control
from emobias.topics.evaluated import Evaluated, listed
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.scores import Measures, TextBootstrap, f1_terms
from emobias.topics.selection import by_name
from emobias.topics.training import MAJORITY, Method, Said, train_methods
from emobias.topics.verdict import LABEL_MIX, TOPIC_ITSELF, never_leaves

NEW_TOPIC, KNOWN_TOPIC = "new topic", "known topic"
# Under this many texts, even random folds differ enough to need several draws.
FEW_TEXTS, RANDOM_DRAWS = 3000, 2
# With fewer draws than fifths to validate on, their spread understates the chance in training.
FEW_DRAWS_WIDENING = 1.15


@dataclass(frozen=True)
class Pooled:
    """Draws × texts × classes."""

    new_topic: np.ndarray
    known_topic: np.ndarray


@dataclass(frozen=True)
class PooledBootstrap:
    """Over texts and over draws of topics."""

    texts: TextBootstrap
    of_draws: np.ndarray
    """(1 + the bootstrap's draws) × the draws of topics. Each row sums to 1."""

    @classmethod
    def of(cls, data: Labelled, draws: int, seed: int) -> "PooledBootstrap":
        weights = bootstrap_weights(draws, np.random.default_rng([seed, DRAWS]))
        # The Bayesian bootstrap's variance is (n − 1) / (n + 1) of a mean's.
        apart = (weights / weights.sum(axis=1, keepdims=True) - 1 / draws) * np.sqrt((draws + 1) / max(draws - 1, 1))
        return cls(TextBootstrap.of(data, seed), 1 / draws + apart)

    def on_new_topics(self, predicted: np.ndarray, rows: np.ndarray) -> Resampled:
        each = [self.texts.only(rows).f1(one) for one in predicted]
        mixed = (np.column_stack([one.draws for one in each]) * self.of_draws).sum(axis=1)
        return Resampled(mixed, each[0].sample, PERCENT)

    def measures(self, said: Pooled, rows: np.ndarray, against: np.ndarray) -> Measures:
        texts, terms = self.texts.only(rows), f1_terms(self.texts.data.targets, said.known_topic).sum(axis=1)
        cross, inside = self.on_new_topics(said.new_topic, rows), texts.pooled(terms)
        found = {"cross_topic": cross, "in_topic": inside, "gap": inside - cross, "pooled": inside}
        return found | texts.by_side(terms, against)


def evaluate_pooled(
    data: Labelled,
    draws: np.ndarray,
    classifier: Classifier,
    mitigations: Sequence[Mitigation],
    topic_words: Sequence[Sequence[str]],
    seed: int,
) -> Evaluated:
    """`draws` is draws × texts. A text that is an OUTLIER there only trains."""
    topics, count = np.stack([whole_groups(data, draw) for draw in draws]), len(draws)

    at_random = range(RANDOM_DRAWS if len(data) < FEW_TEXTS else 1)
    folds = np.vstack([topics, *(Control(SIZE_CONTROL, seed, at).folds(data, topics[at % count]) for at in at_random)])
    control, matched = Control(LABEL_CONTROL, seed), np.stack([_matched(data, *one, seed) for one in enumerate(topics)])
    usual, controlled = fold_partitions(data, folds), fold_partitions(data, matched)
    partitions: dict[Method, list[Partition]] = {BASELINE: usual, control: controlled}
    said = train_methods(data, classifier, partitions | dict.fromkeys(mitigations, usual), topic_words, seed)
    by_labels = _collected(data, controlled, said.pop(control), matched)

    def pooled(own: Said) -> Pooled:
        return Pooled(*np.split(_collected(data, usual, own, folds), [count]))

    bootstrap, against, tested = PooledBootstrap.of(data, count, seed), against_topic(data), topics[0] != OUTLIER
    predictions = {name: pooled(own) for name, (own,) in by_name(said, usual, data).items()}
    predictions[LABEL_CONTROL] = Pooled(by_labels, predictions[BASELINE.name].known_topic)
    scores = {name: bootstrap.measures(own, tested, against) for name, own in predictions.items()}
    baseline, compared, odd = scores[BASELINE.name], (MAJORITY, BASELINE, *mitigations), data.parts % 2 == 1
    cost = scores[LABEL_CONTROL]["cross_topic"] - baseline["cross_topic"]
    runs = (
        ({"method": pl.lit(name), "tested_on": pl.lit(kind), "draw": draw, "held_out": fold}, labels)
        for name, own in predictions.items()
        for kind, each, cuts in (
            (NEW_TOPIC, own.new_topic, matched if name == LABEL_CONTROL else topics),
            (KNOWN_TOPIC, own.known_topic, folds[count:]),
        )
        for draw, (labels, fold) in enumerate(zip(each, cuts, strict=True))
    )
    return Evaluated(
        scores=scores,
        gap_parts={LABEL_MIX: _widened(baseline["gap"] - cost, count), TOPIC_ITSELF: _widened(cost, count)},
        sweeps={one: bootstrap.measures(pooled(said[one]), tested, against) for one in mitigations},
        choosing={one: bootstrap.measures(pooled(said[one]), tested & odd, against) for one in compared},
        reporting={one: bootstrap.measures(pooled(said[one]), tested & ~odd, against) for one in compared},
        never_leaves_the_majority=never_leaves(
            *(predictions[one.name].known_topic[:, tested] for one in (BASELINE, MAJORITY))
        ),
        on_a_new_topic={name: own.new_topic[0] for name, own in predictions.items()},
        tested=tested,
        matrices=pl.DataFrame(),
        predictions=listed(data, runs, tested),
    )


def _matched(data: Labelled, draw: int, topics: np.ndarray, seed: int) -> np.ndarray:
    """The label control's folds. It keeps the baseline's validation texts, so that the two differ only in training."""
    validating = data.parts == draw % PARTS
    return np.where(
        validating, topics, Control(LABEL_CONTROL, seed, draw).folds(data, np.where(validating, OUTLIER, topics))
    )


def whole_groups(data: Labelled, topics: np.ndarray) -> np.ndarray:
    """Copies and related texts all take their commonest topic, so that none of them trains when another is tested."""
    table = pl.DataFrame({"group": data.copies, "topic": topics})
    return table.select(pl.col("topic").mode().max().over("group")).to_series().to_numpy()


def fold_partitions(data: Labelled, folds: np.ndarray) -> list[Partition]:
    """For each draw, a partition for each fold. The draws take turns in which fifth of the other texts validates."""
    partitions = []
    for draw, own in enumerate(folds):
        validating = data.parts == draw % PARTS
        for fold in np.unique(own[own != OUTLIER]):
            rest = own != fold
            train, validation = np.flatnonzero(rest & ~validating), np.flatnonzero(rest & validating)
            partitions.append(Partition(train, validation, np.flatnonzero(~rest | validating), rotation=draw))
    return partitions


def _collected(data: Labelled, partitions: Sequence[Partition], said: Said, folds: np.ndarray) -> np.ndarray:
    collected = np.zeros((len(folds), *data.targets.shape), dtype=bool)
    for partition, labels in zip(partitions, said, strict=True):
        tested = ~np.isin(partition.scored, partition.validation)
        collected[partition.rotation, partition.scored[tested]] = labels[tested]
    return collected


def _widened(cost: Resampled, draws: int) -> Resampled:
    widening = FEW_DRAWS_WIDENING if draws < PARTS else 1
    return replace(cost, draws=cost.value + widening * (cost.draws - cost.value))
