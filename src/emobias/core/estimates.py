"""A figure with its 95% bootstrap interval."""

from dataclasses import dataclass

import numpy as np

DRAWS = 400


def bootstrap_weights(count: int, random: np.random.Generator) -> np.ndarray:
    """(1 + draws) × items, starting with the data itself.

    Exponential weights (the Bayesian bootstrap) never leave a small group empty.
    """
    return np.vstack([np.ones((1, count), np.float32), random.standard_exponential((DRAWS, count), np.float32)])


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray) -> "Estimate":
        """`draws` starts with the figure on the data itself; the rest are the bootstrap's."""
        finite = draws[1:][np.isfinite(draws[1:])]
        low, high = np.quantile(finite, [0.025, 0.975]) if len(finite) else (np.nan, np.nan)
        # Every draw refits R²'s mean, which can push them all below a constant prediction's own score.
        value = float(draws[0])
        return cls(value, min(float(low), value), max(float(high), value))

    def __format__(self, spec: str) -> str:
        if np.isnan(self.value):
            return "undefined"
        value, low, high = (f"{part:z{spec or '.1f'}}".replace("-", "−") for part in (self.value, self.low, self.high))
        return f"{value} [{low}, {high}]"


@dataclass(frozen=True)
class Validation:
    """A model's score on validation data, which decides whether it is promoted."""

    measure: str
    baseline: str
    score: float
    baseline_score: float
    draws: tuple[float, ...]
    """With the same data and seed, two versions share their draws, so that they can be compared pair by pair."""
