"""From a classifier's raw scores to calibrated probabilities and labels."""

from dataclasses import dataclass

import numpy as np

from emobias.core.logit import Head
from emobias.core.stored import Array


@dataclass(frozen=True)
class Calibration:
    """A temperature and an intercept for each class; with several labels, a temperature for each as well."""

    heads: tuple[Head, ...]
    multi_label: bool

    def logits(self, scores: np.ndarray) -> np.ndarray:
        logs = [
            head.log_probabilities(block)
            for head, block in zip(self.heads, score_blocks(scores, self.multi_label), strict=True)
        ]
        return np.column_stack([pair[:, 1] - pair[:, 0] for pair in logs]) if self.multi_label else logs[0]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = self.logits(scores)
        return np.exp(-np.logaddexp(0, -logits) if self.multi_label else logits)


def score_blocks(scores: np.ndarray, multi_label: bool) -> list[np.ndarray]:
    if multi_label:
        return [np.stack([np.zeros_like(column), column], axis=1)[None] for column in scores.T]
    return [scores[None]]


@dataclass(frozen=True)
class Decision:
    calibration: Calibration
    thresholds: Array
    """A row over the classes, or one for each topic and then for outliers.

    A text has each label whose probability reaches its threshold; or, if it has just one, the furthest above it.
    """

    def __call__(self, scores: np.ndarray, topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and labels, both texts × classes."""
        probabilities = self.calibration.probabilities(scores)
        margins = probabilities / self.thresholds[topics % len(self.thresholds)]
        if self.calibration.multi_label:
            return probabilities, margins >= 1
        return probabilities, margins.argmax(axis=1)[:, None] == np.arange(scores.shape[1])

    def lowered(self, log_odds: np.ndarray) -> "Decision":
        """`log_odds` is (topics, then outliers) × classes: how much less a label needs there."""
        odds = self.thresholds * np.exp(-log_odds)
        return Decision(self.calibration, odds / (odds + 1 - self.thresholds) if self.calibration.multi_label else odds)
