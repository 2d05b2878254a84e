"""What a held-out topic is compared with: a training set that loses as many texts, but from any topic."""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import rank_within
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.labelled import Labelled

SIZE_CONTROL, LABEL_CONTROL = "control", "label_control"
SMALLEST_STRATUM = 8


@dataclass(frozen=True)
class Control:
    name: str
    """LABEL_CONTROL also loses the mix of labels that the topic would have taken away."""
    seed: int
    draw: int = 0

    def removed(self, data: Labelled, topic: int, rotation: int) -> np.ndarray:
        """The topic's membership, shuffled."""
        return self._shuffled(data, 1 * (data.topics == topic), [rotation, topic]) == 1

    def folds(self, data: Labelled, topics: np.ndarray) -> np.ndarray:
        """All the topics, shuffled. Outliers stay as they are."""
        folds, inside = topics.copy(), topics != OUTLIER
        folds[inside] = self._shuffled(data[inside], topics[inside], [])
        return folds

    def _shuffled(self, data: Labelled, topics: np.ndarray, turn: list[int]) -> np.ndarray:
        """Among like texts. If a topic depends only on labels, that is as good as real.

        Copies of a text move together, or the control would keep a copy of every text that it removes.
        """
        _, firsts, groups = np.unique((topics.max() + 1) * data.copies + topics, return_index=True, return_inverse=True)
        members, sizes = topics[firsts], np.bincount(groups)
        strata = sizes
        if self.name == LABEL_CONTROL:
            strata = _by_labels(np.column_stack([np.bincount(groups, own) for own in data.targets.T]), sizes, members)
        chance = np.random.default_rng([self.seed, self.draw, *turn]).random(len(firsts))
        shuffled = np.empty_like(members)
        shuffled[np.argsort(strata, kind="stable")] = members[np.lexsort((chance, strata))]
        return shuffled[groups]


def _by_labels(labels: np.ndarray, sizes: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Strata of texts with the same labels.

    A rare set of labels would leave nothing to swap with. Such texts are matched on their propensity score instead:
    how well their labels predict the topic that they predict best. That keeps each label's count on average.
    """
    features = np.column_stack([sizes, labels])
    _, strata, counts = np.unique(features, axis=0, return_inverse=True, return_counts=True)
    if (rare := counts[strata] < SMALLEST_STRATUM).any() and labels.sum(axis=1).max() > 1:
        # Of two sides, the second says it all.
        members = (topics[rare, None] == np.arange(int(topics.max() == 1), topics.max() + 1)) * 1.0
        propensity = (features[rare] @ np.linalg.lstsq(features[rare], members)[0]).round(9)
        kinds = sizes[rare] * members.shape[1] + propensity.argmax(axis=1)
        blocks = rank_within(kinds, propensity.max(axis=1)) // SMALLEST_STRATUM
        strata[rare] = len(counts) + blocks * (kinds.max() + 1) + kinds
    return strata


def controls(seed: int, draws: int) -> list[Control]:
    """The verdict rests on the label control, so its draws are averaged."""
    return [Control(SIZE_CONTROL, seed), *(Control(LABEL_CONTROL, seed, draw) for draw in range(draws))]
