"""One training, as plain arrays. A process that only hands trainings out needn't import torch."""

import math
from dataclasses import dataclass

import numpy as np

from emobias.encoders.sequences import WordSequences


@dataclass(frozen=True)
class Training:
    text_inputs: np.ndarray | WordSequences | None
    reader_inputs: np.ndarray | None
    """Folds × readers × features."""
    readers: np.ndarray
    texts: np.ndarray
    targets: np.ndarray
    """Ratings × dimensions: on 0..1, or the index of the class; NaN where there is none."""
    classes: tuple[int, ...] | None
    """How many each dimension has; None for regression."""
    train: np.ndarray
    """Folds × ratings, as are `dev` and `held_out`."""
    dev: np.ndarray
    held_out: np.ndarray
    learning_rate: float
    batch_size: int
    epochs: int
    min_steps: int
    patience: int
    patience_epochs: int
    seed: int
    embed_readers: bool = False
    probabilities: bool = False
    """Predict every class's probability, in place of each dimension's class."""

    def schedule(self) -> tuple[int, int]:
        """The most epochs, and the steps in each."""
        steps = math.ceil(self.train.sum(axis=1).mean() / self.batch_size)
        return max(self.epochs, math.ceil(self.min_steps / steps)), steps
