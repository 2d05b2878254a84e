"""Micro-F1 in percent, with a bootstrap over texts that all methods share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emobias.core.estimates import bootstrap_weights
from emobias.core.grouping import mean_of_given, ratio
from emobias.topics.association import against_topic
from emobias.topics.labelled import Labelled

MEASURES = ("cross_topic", "in_topic", "gap", "against_topic", "on_topic")


@dataclass(frozen=True)
class Judge:
    data: Labelled
    weights: np.ndarray
    """(1 + draws) × texts. Copies of a text are drawn together; a text that wasn't scored has no weight."""
    against: np.ndarray

    @classmethod
    def of(cls, data: Labelled, seed: int, scored: np.ndarray | None = None) -> "Judge":
        distinct, places = np.unique(data.copies, return_inverse=True)
        weights = bootstrap_weights(len(distinct), np.random.default_rng([seed, 1]))[:, places]
        return cls(data, weights if scored is None else weights * scored, against_topic(data))

    def only(self, rows: np.ndarray) -> "Judge":
        """As if the other texts had never been there."""
        return Judge(self.data[rows], self.weights[:, rows], against_topic(self.data[rows]))

    def f1(self, predicted: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Draws, or draws × models where `predicted` is models × texts × classes."""
        return 100 * ratio(*(self.weights[:, rows] @ term[..., rows].T for term in self._terms(predicted)))

    def matrix(self, predicted: np.ndarray) -> np.ndarray:
        """Draws × held-out topic × tested topic."""
        return np.stack(
            [self.f1(predicted, self.data.topics == topic) for topic in range(self.data.topic_count)], axis=2
        )

    def measures(self, predicted: np.ndarray, held_out: Sequence[int]) -> dict[str, np.ndarray]:
        """The draws of each of MEASURES."""
        matrix, diagonal = self.matrix(predicted), np.equal.outer(held_out, range(self.data.topic_count))
        cross, inside = mean_of_given(matrix[:, diagonal], axis=1), mean_of_given(matrix[:, ~diagonal], axis=1)
        # On and against the topic pool the models that saw the text's topic, since only those can lean on it.
        seen = np.not_equal.outer(held_out, self.data.topics)
        terms = [(term * seen).sum(axis=0) for term in self._terms(predicted)]
        against, on = (
            100 * ratio(*(self.weights @ (term * rows) for term in terms)) for rows in (self.against, ~self.against)
        )
        return dict(zip(MEASURES, (cross, inside, inside - cross, against, on), strict=True))

    def _terms(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        truth = self.data.targets
        return 2.0 * (predicted & truth).sum(axis=-1), 1.0 * predicted.sum(axis=-1) + truth.sum(axis=-1)
