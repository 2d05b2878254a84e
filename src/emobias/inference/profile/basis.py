"""From a text and its vectors to the features that the text model is linear in. No answer is involved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from emobias.core.stored import Array
from emobias.encoders.ngrams import Ngrams


@dataclass(frozen=True)
class TextFeatures:
    dense: np.ndarray
    ngrams: sparse.csr_array
    unfamiliar: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "TextFeatures":
        return TextFeatures(self.dense[rows], self.ngrams[rows], self.unfamiliar[rows])


@dataclass(frozen=True)
class Basis:
    """The principal components of a linear kernel plus a Gaussian one (Nyström's method), and n-grams."""

    centre: Array
    scale: Array
    landmarks: Array
    """Each is the mean of several texts, so that none is a text's own vector."""
    components: Array
    offsets: Array
    ngrams: tuple[Ngrams, ...]
    """Of the whole text, and of its last part if it has several."""

    def __call__(self, vectors: np.ndarray, parts: Sequence[Sequence[str]]) -> tuple[np.ndarray, sparse.csr_array]:
        dense = with_similarities((vectors - self.centre) / self.scale, self.landmarks) @ self.components + self.offsets
        ngrams = [own(texts) for own, texts in zip(self.ngrams, parts, strict=True)]
        return dense, sparse.hstack(ngrams, "csr") if ngrams[1:] else ngrams[0]


def with_similarities(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Each point, followed by its Gaussian kernel with each landmark."""
    lengths = [np.einsum("ij,ij->i", side, side) for side in (points, landmarks)]
    return np.hstack([points, np.exp(2 * points @ landmarks.T - lengths[0][:, None] - lengths[1])])
