"""Rows that a saved model is asked about."""

from dataclasses import dataclass
from itertools import compress

import numpy as np


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    readers: list[str | None]
    """None is the one unnamed reader of a file that has no reader column."""
    values: np.ndarray
    """Rows × the schema's dimensions, on the file's scales, with NaN where there is no rating."""

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(list(compress(self.texts, kept)), list(compress(self.readers, kept)), self.values[kept])
