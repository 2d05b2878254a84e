"""From a text's consensus to the probability of each answer, learned on answers that the consensus didn't see."""

import numpy as np

from emobias.core.logit import Head, fit_head
from emobias.curation.choices import Choice

# The head has few parameters, so a sample of this many answers × outcomes settles it.
MOST_CELLS = 400_000
SMALLEST_SHARE = 0.02


def shares_of(choice: Choice) -> np.ndarray:
    """Of each outcome, smoothed."""
    counts = np.bincount(choice.outcomes, minlength=choice.outcome_count) + 0.5
    return np.asarray(counts / counts.sum())


class OutcomeModel:
    """A conditional logit. On a scale it is an adjacent-categories ordered logit."""

    def __init__(self, choice: Choice, predictors: np.ndarray) -> None:
        """`predictors` has, for each answer, a consensus that it had no part in."""
        self.choice, self.shares = choice, shares_of(choice)
        self.centre, self.spread = choice.answers.values.mean(), choice.answers.values.std() or 1
        rows = slice(None, None, len(predictors) * len(self.shares) // MOST_CELLS + 1)
        start = Head(np.array([1.0] if choice.is_rating else [0.0, 1.0]), np.log(self.shares))
        self.head = fit_head(self._features(predictors[rows]), choice.outcomes[rows], start, (2.0, 10.0))

    def __call__(self, consensus: np.ndarray) -> np.ndarray:
        """Log probabilities."""
        return self.head.log_probabilities(self._features(consensus))

    def _features(self, consensus: np.ndarray) -> np.ndarray:
        if self.choice.is_rating:
            points = np.arange(len(self.shares)) - self.shares @ np.arange(len(self.shares))
            points /= np.sqrt(self.shares @ points**2) or 1
            return np.asarray(((consensus - self.centre) / self.spread * points)[None], np.float32)
        # A linear estimate of a share may be below 0.
        logs = np.log(np.maximum(consensus, 0) + SMALLEST_SHARE) - np.log(self.shares + SMALLEST_SHARE)
        return np.stack([consensus - self.shares, logs], dtype=np.float32)
