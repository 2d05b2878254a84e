"""Micro-F1 in percent, with a bootstrap over texts that all methods share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.estimates import PERCENT, Resampled, bootstrap_weights
from emobias.core.grouping import mean_of_given, ratio
from emobias.topics.labelled import Labelled

NONE_AGAINST = "No text has a label that is clearly rare in its topic."
Measures = dict[str, Resampled]


def f1_terms(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each text's share of micro-F1's numerator, and then of its denominator. Classes are the last axis."""
    return np.stack([200.0 * (predicted & truth).sum(axis=-1), predicted.sum(axis=-1) + truth.sum(axis=-1)])


def lead_over(scores: Measures, majority: Measures) -> Resampled:
    """On known topics. The majority is that of the pooled texts, so noise could beat it in a mean over topics alone."""
    return min((scores[name] - majority[name] for name in ("in_topic", "pooled")), key=lambda lead: lead.value)


@dataclass(frozen=True)
class TextBootstrap:
    data: Labelled
    weights: np.ndarray
    """(1 + draws) × texts. Copies of a text are drawn together; a text that isn't scored has no weight."""

    @classmethod
    def of(cls, data: Labelled, seed: int) -> "TextBootstrap":
        distinct, places = np.unique(data.copies, return_inverse=True)
        return cls(data, bootstrap_weights(len(distinct), np.random.default_rng([seed, 1]))[:, places])

    def only(self, rows: np.ndarray) -> "TextBootstrap":
        return replace(self, weights=self.weights * rows)

    @property
    def scored(self) -> np.ndarray:
        return self.weights[0] > 0

    def f1(self, predicted: np.ndarray) -> Resampled:
        return self.pooled(f1_terms(self.data.targets, predicted))

    def pooled(self, terms: np.ndarray, rows: np.ndarray | bool = True) -> Resampled:
        rows = self.scored & rows
        draws = ratio(*(terms[:, rows] @ self.weights[:, rows].T))
        return Resampled(draws, self._sample(rows), PERCENT)

    def _sample(self, rows: np.ndarray) -> int:
        return len(np.unique(self.data.copies[self.scored & rows]))

    def matrix(self, predicted: np.ndarray) -> np.ndarray:
        """Draws × held-out topic × tested topic. `predicted` is runs × held-out topics × texts × classes."""
        terms, topics = f1_terms(self.data.targets, predicted).mean(axis=1), self.data.topics
        cells = (
            ratio(*(terms[..., topics == topic] @ self.weights[:, topics == topic].T)).T
            for topic in range(self.data.topic_count)
        )
        return np.stack(list(cells), axis=2)

    def measures(self, predicted: np.ndarray, held_out: Sequence[int], against: np.ndarray) -> Measures:
        """Every measure, over all the runs of one method."""
        matrix, diagonal = self.matrix(predicted), np.equal.outer(held_out, range(self.data.topic_count))
        seen = np.not_equal.outer(held_out, self.data.topics)
        cross, inside = (
            Resampled(mean_of_given(matrix[:, cells], axis=1), self._sample(rows), PERCENT)
            for cells, rows in ((diagonal, ~seen.all(axis=0)), (~diagonal, seen.any(axis=0)))
        )
        # The other measures pool the models that saw the text's topic, since only those can lean on it.
        terms = (f1_terms(self.data.targets, predicted) * seen).sum(axis=(1, 2))
        return {
            "cross_topic": cross,
            "in_topic": inside,
            "gap": inside - cross,
            "pooled": self.pooled(terms),
        } | self.by_side(terms, against)

    def by_side(self, terms: np.ndarray, against: np.ndarray) -> Measures:
        """F1 against the topic and on the rest, and the shortcut: how much lower the first is for the same labels.

        A label that is rare in a topic may be hard anywhere, so the rest are weighted to the same mix of labels.
        """
        strata = np.unique(self.data.targets, axis=0, return_inverse=True)[1]
        unusual, usual = (np.bincount(strata, self.scored & rows)[strata] for rows in (against, ~against))
        matched = self.pooled(terms * ratio(unusual, usual, empty=0), ~against & (unusual > 0))
        reason = None if against.any() else NONE_AGAINST
        return {
            "against_topic": self.pooled(terms, against).unless(reason),
            "on_topic": self.pooled(terms, ~against),
            "shortcut": (matched - self.pooled(terms, against & (usual > 0))).unless(reason),
        }
