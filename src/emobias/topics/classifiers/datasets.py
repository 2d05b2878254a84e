"""What a classifier is asked to learn. It needs only numpy, so that a training can go to a bare GPU host."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Dataset:
    """Labelled texts."""

    texts: Sequence[str]
    targets: np.ndarray
    multi_label: bool
    topics: np.ndarray
    reversal: float | None
    """λ, for gradient reversal."""
    seed: int


@dataclass(frozen=True)
class Partition:
    """One training, as rows of the dataset. It may read the labels of `train` and `validation`, and no others."""

    train: np.ndarray
    validation: np.ndarray
    scored: np.ndarray
    """The rows to give scores for; they include `validation`."""
    weights: np.ndarray | None = None
    """Of the `train` rows."""
    rotation: int = 0


@dataclass(frozen=True)
class Outcome:
    scores: np.ndarray
    """`scored` rows × classes, on any scale."""
    setting: float
    """What validation chose, for a refit on everything: the ridge's strength, or the number of epochs."""


def standard_deviations(centred: np.ndarray) -> np.ndarray:
    """With a floor, so that a feature that is constant in training can't dominate elsewhere."""
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    return np.maximum(spread, 0.01 * spread.mean() + 1e-6)
