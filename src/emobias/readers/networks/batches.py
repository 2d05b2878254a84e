"""Batches that all folds share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

# A text's ratings travel together in runs of at most this many, so that its tower is computed once for all of them.
# Longer runs are quicker, but leave too few texts in a batch for a steady gradient.
RUN_LENGTH = 16


@dataclass(frozen=True)
class Batch:
    """Each fold's own rows, padded to one length: folds × rows, but for `texts`."""

    texts: torch.Tensor
    """The distinct texts."""
    places: torch.Tensor
    """Where each row's text is in `texts`."""
    readers: torch.Tensor
    rows: torch.Tensor
    """Padding is the row after the last rating."""


def make_batch(
    rows: np.ndarray, used: np.ndarray, readers: np.ndarray, texts: np.ndarray, device: torch.device
) -> Batch:
    """`used` is all ratings × folds: which rows each fold may see."""
    distinct, places = np.unique(texts[rows], return_inverse=True)
    seen = np.ascontiguousarray(used[rows].T)
    counts = seen.sum(axis=1)
    picks = np.argsort(~seen, axis=1, kind="stable")[:, : counts.max()]
    real = np.arange(picks.shape[1]) < counts[:, None]
    fields = distinct, places.take(picks), readers[rows].take(picks), np.where(real, rows.take(picks), len(texts))
    return Batch(*(torch.from_numpy(field).to(device) for field in fields))


def rows_by_text(used: np.ndarray, texts: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """The rows that any fold uses, in pieces that each hold few texts."""
    rows = np.flatnonzero(used.any(axis=0))
    rows = rows[np.argsort(texts[rows], kind="stable")]
    return (rows[start : start + size] for start in range(0, len(rows), size))


def shuffled_runs(rows: np.ndarray, texts: np.ndarray, steps: int, random: np.random.Generator) -> list[np.ndarray]:
    """One epoch: every row once, in `steps` pieces."""
    rows = random.permutation(rows)
    rows = rows[np.argsort(texts[rows], kind="stable")]
    place_in_text = np.arange(len(rows)) - np.searchsorted(texts[rows], texts[rows])
    runs = np.cumsum(place_in_text % RUN_LENGTH == 0) - 1
    return np.array_split(rows[np.argsort(random.permutation(runs[-1] + 1)[runs], kind="stable")], steps)
