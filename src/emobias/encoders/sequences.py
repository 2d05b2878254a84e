from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WordSequences:
    """Texts as sequences of word vectors, for an LSTM."""

    vectors: np.ndarray
    """Distinct words × width."""
    words: np.ndarray
    """Texts × positions: rows of `vectors`, padded with 0."""
    lengths: np.ndarray
