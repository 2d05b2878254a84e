"""The outcomes that a distribution is over: a scale's points, or ranges of a continuous scale."""

from dataclasses import dataclass

import numpy as np

from emobias.core.stored import Array
from emobias.corpus.schema import Dimension
from emobias.readers.scales import has_classes

RANGES = 16
FAVOURITE_SHARE = 0.04
# To a range, on average. With fewer, the ranges of a small study would be a list of its ratings.
MIN_RATINGS = 5


@dataclass(frozen=True)
class Bins:
    """On the file's scale. For a point, all three of its values are the same."""

    lows: Array
    means: Array
    highs: Array
    shares: Array

    def index(self, ratings: np.ndarray) -> np.ndarray:
        return np.searchsorted((self.highs[:-1] + self.lows[1:]) / 2, ratings)

    @property
    def names(self) -> list[str]:
        return [
            f"{low:g}" if low == high else f"{low:g}..{high:g}" for low, high in zip(self.lows, self.highs, strict=True)
        ]

    def quantile(self, probabilities: np.ndarray, level: np.ndarray | float) -> np.ndarray:
        """Within a range, ratings count as evenly spread."""
        above = probabilities.cumsum(axis=1) - np.reshape(level, (-1, 1))
        rows, found = np.arange(len(above)), np.minimum((above < 0).sum(axis=1), len(self.means) - 1)
        short_of_top = np.clip(above[rows, found] / np.maximum(probabilities[rows, found], 1e-12), 0, 1)
        return self.highs[found] - short_of_top * (self.highs - self.lows)[found]

    def interval(self, probabilities: np.ndarray, mass: float) -> tuple[np.ndarray, np.ndarray]:
        """The central run of bins whose probability is nearest to `mass`.

        Its ends are included. Plain quantiles would always round outwards, and cover some 92% of a five-point scale.
        """
        up_to, rows = probabilities.cumsum(axis=1), np.arange(len(probabilities))[:, None]
        # Bins go from whichever end has the thinner tail, for as long as that brings the rest nearer to `mass`.
        order = np.minimum(up_to, 1 - up_to + probabilities).argsort(axis=1, kind="stable")
        lost, kept = probabilities[rows, order], np.empty(order.shape, dtype=bool)
        kept[rows, order] = lost.cumsum(axis=1) - lost / 2 >= 1 - mass
        return self.lows[kept.argmax(axis=1)], self.highs[-1 - kept[:, ::-1].argmax(axis=1)]

    def widened(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An interval of one point takes in the neighbouring bin that training saw more of."""
        found, shares = self.index(low), np.r_[-1, self.shares, -1]
        other = np.clip(found + np.where(shares[found + 2] >= shares[found], 1, -1), 0, len(self.means) - 1)
        other = np.where(low == high, other, found)
        return np.minimum(low, self.lows[other]), np.maximum(high, self.highs[other])


def fit_bins(dimension: Dimension, ratings: np.ndarray) -> Bins:
    ratings = ratings[~np.isnan(ratings)]
    if has_classes(dimension):
        lows = highs = np.array(dimension.points)
    else:
        lows, highs = _ranges(ratings if len(ratings) else np.array([dimension.low, dimension.high]))
    found = Bins(lows, lows, highs, lows).index(ratings)
    counts = np.bincount(found, minlength=len(lows))
    means = (np.bincount(found, ratings, len(lows)) + (lows + highs) / 2) / (counts + 1)
    return Bins(lows, np.clip(means, lows, highs), highs, (counts + 0.5) / (counts + 0.5).sum())


def _ranges(ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A favourite value, such as 0 or 50 on a slider, is a bin of its own, and the rest are shared out evenly."""
    values, counts = np.unique(ratings, return_counts=True)
    favourite = counts >= max(FAVOURITE_SHARE * len(ratings), MIN_RATINGS)
    rest = np.where(favourite, 0, counts)
    part = (np.cumsum(rest) - rest) * min(RANGES, rest.sum() // MIN_RATINGS) // max(rest.sum(), 1)
    starts = np.flatnonzero(np.r_[True, (np.diff(part) > 0) | favourite[1:] | favourite[:-1]])
    return values[starts], values[np.r_[starts[1:] - 1, -1]]
