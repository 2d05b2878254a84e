"""What the model believes about a text.

Ratings here are standardised, so that 0 is a dimension's mean and 1 its standard deviation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import ratio
from emobias.core.stored import Array


@dataclass(frozen=True)
class Texts:
    """All that the model believes about some texts."""

    consensus: np.ndarray
    variance: np.ndarray
    """How far the true consensus may lie from that."""
    position: np.ndarray
    """A short unit vector, to tell which texts are alike."""
    unfamiliar: np.ndarray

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
    """The vector's width × (dimensions, then the axes of a position)."""
    intercepts: Array
    variance: Array

    def __call__(self, vectors: np.ndarray) -> Texts:
        consensus, position = np.split(vectors @ self.weights + self.intercepts, [len(self.variance)], axis=1)
        position = ratio(position, np.linalg.norm(position, axis=1, keepdims=True), empty=0).astype(np.float32)
        return Texts(consensus, np.tile(self.variance, (len(vectors), 1)), position, np.zeros(len(vectors), dtype=bool))
