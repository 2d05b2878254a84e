"""A figure with its 95% bootstrap interval, or the reason why it has none."""

import math
from dataclasses import dataclass, replace

import numpy as np

DRAWS = 400
LEVEL = 0.95
MIN_SAMPLE = 3
TOO_FEW = f"It rests on fewer than {MIN_SAMPLE} texts or readers."
UNBOUNDED, PERCENT = (-math.inf, math.inf), (0.0, 100.0)


def bootstrap_weights(count: int, random: np.random.Generator) -> np.ndarray:
    """(1 + draws) × items, starting with the data itself.

    Exponential weights (the Bayesian bootstrap) never leave a small group empty.
    """
    return np.vstack([np.ones((1, count), np.float32), random.standard_exponential((DRAWS, count), np.float32)])


@dataclass(frozen=True)
class Estimate:
    """A `value` with its 95% interval, from `low` to `high`. It formats as all three: `f"{r2:.1f}"`."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (f"{part:z{spec or '.1f'}}".replace("-", "−") for part in (self.value, self.low, self.high))
        return f"{value} [{low}, {high}]"


@dataclass(frozen=True)
class Unmeasured:
    """In place of an `Estimate` that the data can't give. It has no format, so that no sentence can use it as one."""

    reason: str
    """Why, in a sentence."""
    computed: float | None = None
    """For a table: the value, where only its interval is lacking."""

    def __format__(self, spec: str) -> str:
        raise TypeError(f"A figure that wasn't measured can't be shown as one: {self.reason}")


@dataclass(frozen=True)
class Resampled:
    """A figure on the data itself, followed by its value in each bootstrap draw."""

    draws: np.ndarray
    sample: int
    """How many texts or readers it rests on, whichever are fewer."""
    bounds: tuple[float, float] = UNBOUNDED
    reason: str | None = None
    """Why the data can't give this figure, whatever the arithmetic gave."""
    least_reach: float = 0.0
    """The interval's half-width is at least this, for chance that the bootstrap doesn't see."""

    @property
    def value(self) -> float:
        return float(self.draws[0])

    def __sub__(self, other: "Resampled") -> "Resampled":
        """Both must come from the same weights. Rounded, so that a rounding error can't pass for a difference."""
        sample = min(self.sample, other.sample)
        return Resampled((self.draws - other.draws).round(9), sample, UNBOUNDED, self.reason or other.reason)

    def unless(self, reason: str | None) -> "Resampled":
        return replace(self, reason=self.reason or reason)

    def estimate(self) -> Estimate | Unmeasured:
        """The percentile interval joined with its mirror image, the basic interval, and widened for a small sample.

        R² on few texts is biased downwards, and its draws are again, so their percentiles alone would miss the truth.
        """
        from scipy.special import ndtri, stdtrit

        if self.reason:
            return Unmeasured(self.reason)
        computed = self.value if math.isfinite(self.value) else None
        if self.sample < MIN_SAMPLE:
            return Unmeasured(TOO_FEW, computed)
        if computed is None:
            return Unmeasured("The answers that are scored don't vary.")
        count, tail, (least, most) = self.sample, (1 + LEVEL) / 2, self.bounds
        reach = np.abs(np.nanquantile(self.draws[1:], [1 - tail, tail]) - self.value).max()
        # Student's t in place of the normal, and the variance of a mean in place of the Bayesian bootstrap's.
        reach *= stdtrit(count - 1, tail) / ndtri(tail) * math.sqrt((count + 1) / (count - 1))
        if math.isfinite(most - least) and np.isclose(self.value, self.bounds).any():
            # All right or all wrong gives draws that don't vary, so this is the exact binomial limit.
            reach = (most - least) * (1 - (1 - tail) ** (1 / count))
        reach = max(reach, self.least_reach)
        return Estimate(self.value, max(float(self.value - reach), least), min(float(self.value + reach), most))


def is_positive(figure: Estimate | Unmeasured) -> bool:
    """Beyond chance."""
    return isinstance(figure, Estimate) and figure.low > 0


def is_negative(figure: Estimate | Unmeasured) -> bool:
    return isinstance(figure, Estimate) and figure.high < 0
