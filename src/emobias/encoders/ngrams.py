"""Character n-grams, which tell apart the spellings and rare words that a frozen encoder blurs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from emobias.core.stored import Array

LENGTHS = (2, 3, 5)
BUCKETS = 2**18
# About the encoder's window.
MOST_CHARACTERS = 1000
# A rarer n-gram says little of new texts, and a saved model would give away a piece of one text.
MIN_TEXTS = 5
# More n-grams than this in exactly the same texts are a passage that those share, which could be pieced together again.
MOST_IN_THE_SAME_TEXTS = 16
TEXTS_AT_ONCE = 2000


@dataclass(frozen=True)
class Ngrams:
    """TF-IDF over hashed n-grams. scikit-learn's takes a second to import, and walks each text in Python."""

    buckets: Array
    """Those that count, rising."""
    idf: Array

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Ngrams":
        counts = _counts(texts, np.arange(BUCKETS, dtype=np.int32), BUCKETS)
        marks = np.repeat(np.random.default_rng(0).random(len(texts)), np.diff(counts.indptr))
        seen, signatures = (np.bincount(counts.indices, weights, BUCKETS) for weights in (None, marks))
        _, same_texts, sizes = np.unique(signatures, return_inverse=True, return_counts=True)
        buckets = np.flatnonzero((seen >= MIN_TEXTS) & (sizes[same_texts] <= MOST_IN_THE_SAME_TEXTS)).astype(np.int32)
        return cls(buckets, 1 + np.log((len(texts) + 1) / (seen[buckets] + 1), dtype=np.float32))

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(BUCKETS, -1, np.int32)
        places[self.buckets] = np.arange(len(self.buckets))
        return places

    def __call__(self, texts: Sequence[str]) -> sparse.csr_array:
        """Texts × buckets. Each row has length 1, or is empty."""
        table = _counts(texts, self._places, len(self.buckets))
        table.data = (1 + np.log(table.data)) * self.idf[table.indices]
        table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
        return table


def _counts(texts: Sequence[str], places: np.ndarray, width: int) -> sparse.csr_array:
    """`places` has each bucket's column, or -1."""
    if len(texts) > TEXTS_AT_ONCE:
        starts = range(0, len(texts), TEXTS_AT_ONCE)
        return sparse.vstack([_counts(texts[at : at + TEXTS_AT_ONCE], places, width) for at in starts])
    padded = [f" {text[:MOST_CHARACTERS].lower()} " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
    text_of = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in padded])
    hashes, rows, columns = np.zeros_like(letters), [], []
    for length in range(1, max(LENGTHS) + 1):
        # Saved models rely on this hash: Knuth's multiplier, with the high bits folded in.
        hashes = (hashes[: len(letters[length - 1 :])] ^ letters[length - 1 :]) * np.uint32(2654435761)
        hashes ^= hashes >> 15
        if length in LENGTHS:
            own = places[hashes % BUCKETS]
            counted = np.flatnonzero((text_of[: len(hashes)] == text_of[length - 1 :]) & (own >= 0))
            rows.append(text_of[counted])
            columns.append(own[counted])
    cells = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(len(texts), width))
