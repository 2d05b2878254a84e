"""The one rule that gives a new text its topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emobias.core.stored import Array
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.words import without_words

OUTLIER = -1


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


@dataclass(frozen=True)
class TopicRule:
    """The likeliest topic by a linear classifier, if the text is about as near its centre as the topic's own are."""

    encoder: EncoderSpec
    names: tuple[str, ...]
    weights: Array
    intercepts: Array
    centres: Array
    thresholds: Array
    ignored_words: tuple[str, ...] = ()
    """The training texts' words for feelings."""

    def __call__(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        return self.of_vectors(unit_vectors(encoder(self.encoder, without_words(texts, self.ignored_words))))

    def of_vectors(self, units: np.ndarray, choice: int = 0) -> np.ndarray:
        """A `choice` of 1 gives the topic that a text would get if its likeliest were unknown."""
        likeliest = np.argsort(-(units @ self.weights.T + self.intercepts), axis=1, kind="stable")[:, choice]
        near = np.einsum("ij,ij->i", units, self.centres[likeliest]) >= self.thresholds[likeliest]
        return np.where(near, likeliest, OUTLIER)
