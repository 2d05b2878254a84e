"""Ratings, and votes as numbers, in arrays."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Ratings:
    readers: np.ndarray
    texts: np.ndarray
    values: np.ndarray
    """Rows × columns, with NaN where there is no answer."""
    reader_count: int
    text_count: int

    def __len__(self) -> int:
        return len(self.readers)

    def __getitem__(self, rows: np.ndarray | slice) -> "Ratings":
        return Ratings(self.readers[rows], self.texts[rows], self.values[rows], self.reader_count, self.text_count)
