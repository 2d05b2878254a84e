"""What a held-out topic is compared with: a training set that loses as many texts, but from any topic."""

import warnings
from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import rank_within
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.labelled import Labelled

SIZE_CONTROL, LABEL_CONTROL = "control", "label_control"
SMALLEST_STRATUM = 8
SWAPS = 200


@dataclass(frozen=True)
class Control:
    name: str
    """LABEL_CONTROL also loses the mix of labels that the topic would have taken away."""
    seed: int
    draw: int = 0

    def removed(self, data: Labelled, topic: int, rotation: int) -> np.ndarray:
        """The topic's membership, shuffled among like texts. If it depends only on labels, that is as good as real."""
        groups, members, features = _whole_copies(data, data.topics == topic, self.name)
        strata, rare = _strata(features)
        if rare.any():
            # Such texts are matched on how well their labels predict the topic, which keeps each label's count.
            sizes, propensity = (
                features[rare, 0].astype(int),
                features[rare] @ np.linalg.lstsq(features[rare], members[rare])[0],
            )
            blocks = rank_within(sizes, propensity.round(9)) // SMALLEST_STRATUM
            strata[rare] = strata.max() + 1 + blocks * (int(features[:, 0].max()) + 1) + sizes
        return _shuffled(members, strata, np.random.default_rng([self.seed, self.draw, rotation, topic]))[groups]

    def folds(self, data: Labelled, topics: np.ndarray) -> np.ndarray:
        """The same for all the topics at once. Outliers stay as they are."""
        folds, inside, random = topics.copy(), topics != OUTLIER, np.random.default_rng([self.seed, self.draw])
        groups, members, features = _whole_copies(data[inside], topics[inside], self.name)
        strata, rare = _strata(features)
        shuffled = _shuffled(members, strata, random)
        if len(np.unique(members[rare])) > 1:
            shuffled[rare] = _conditionally_permuted(members[rare], features[rare], random)
        folds[inside] = shuffled[groups]
        return folds


def _whole_copies(data: Labelled, topics: np.ndarray, control: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Copies of a text move together, or the control would keep a copy of every text that it removes.

    Gives each text's group, each group's topic, and what it is matched on: its size to within a factor of two, and
    perhaps its labels' shares.
    """
    _, firsts, groups = np.unique(
        (int(topics.max(initial=0)) + 1) * data.copies + topics, return_index=True, return_inverse=True
    )
    sizes = np.bincount(groups)
    labels = [np.bincount(groups, own) / sizes for own in data.targets.T] if control == LABEL_CONTROL else []
    return groups, topics[firsts], np.column_stack([np.log2(sizes) // 1 + 1, *labels])


def _strata(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of groups that are alike; and those whose set of labels is so rare that it leaves little to swap with."""
    _, strata, counts = np.unique(features, axis=0, return_inverse=True, return_counts=True)
    return strata, (counts[strata] < SMALLEST_STRATUM) & ((features[:, 1:] > 0).sum(axis=1).max(initial=0) > 1)


def _shuffled(members: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    shuffled = np.empty_like(members)
    shuffled[np.argsort(strata, kind="stable")] = members[np.lexsort((random.random(len(members)), strata))]
    return shuffled


def _conditionally_permuted(topics: np.ndarray, features: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Pairs of like size swap topics at the odds that their labels give (Berrett et al. 2020)."""
    from sklearn.linear_model import LogisticRegression

    names, own = np.unique(topics, return_inverse=True)
    with warnings.catch_warnings(action="ignore"):  # Of slow convergence, where labels part the topics wholly.
        logs = np.log(LogisticRegression(C=10).fit(features, own).predict_proba(features) + 1e-12)
    for _ in range(SWAPS):
        order = np.lexsort((random.random(len(own)), features[:, 0]))
        first, second = order[:-1:2], order[1::2]
        gain = logs[first, own[second]] + logs[second, own[first]] - logs[first, own[first]] - logs[second, own[second]]
        swapped = (random.logistic(size=len(gain)) < gain) & (features[first, 0] == features[second, 0])
        own[first[swapped]], own[second[swapped]] = own[second[swapped]], own[first[swapped]]
    return np.asarray(names[own])


def controls(seed: int, draws: int) -> list[Control]:
    """The verdict rests on the label control, so its draws are averaged."""
    return [Control(SIZE_CONTROL, seed), *(Control(LABEL_CONTROL, seed, draw) for draw in range(draws))]
