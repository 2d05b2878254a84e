"""What the model believes about a text.

Answers here are standardised, so that 0 is a column's mean and 1 its standard deviation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import ratio
from emobias.core.stored import Array
from emobias.inference.profile.basis import TextFeatures


@dataclass(frozen=True)
class Texts:
    """All that the model believes about some texts."""

    consensus: np.ndarray
    variance: np.ndarray
    """How far the true consensus may lie from that."""
    position: np.ndarray
    """A short unit vector, to tell which texts are alike."""
    unfamiliar: np.ndarray
    loadings: np.ndarray
    """Texts × columns × factors of taste. They are 0 for a text that few readers read."""

    def __getitem__(self, rows: np.ndarray | slice) -> "Texts":
        return Texts(*(values[rows] for values in vars(self).values()))

    @staticmethod
    def joined(pieces: Sequence["Texts"]) -> "Texts":
        return Texts(*map(np.concatenate, zip(*(vars(piece).values() for piece in pieces), strict=True)))

    def replaced(self, rows: np.ndarray, consensus: np.ndarray, variance: np.ndarray) -> "Texts":
        changed = replace(self, consensus=self.consensus.copy(), variance=self.variance.copy())
        changed.consensus[rows], changed.variance[rows] = consensus, variance
        return changed


@dataclass(frozen=True)
class TextModel:
    weights: Array
    """The dense features × (columns, then the axes of a position)."""
    intercepts: Array
    variance: Array
    ngram_weights: Array | None = None
    """None before format 3."""

    def __call__(self, features: TextFeatures) -> Texts:
        count, columns = len(features.dense), len(self.variance)
        consensus, position = np.split(features.dense @ self.weights + self.intercepts, [columns], axis=1)
        if self.ngram_weights is not None:
            consensus = consensus + features.ngrams @ self.ngram_weights
        position = ratio(position, np.linalg.norm(position, axis=1, keepdims=True), empty=0).astype(np.float32)
        variance, loadings = np.tile(self.variance, (count, 1)), np.zeros((count, columns, 0), np.float32)
        return Texts(consensus, variance, position, features.unfamiliar, loadings)
