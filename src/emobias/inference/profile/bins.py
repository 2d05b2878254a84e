"""The outcomes that a distribution is over: a scale's points, or ranges of a continuous scale."""

from dataclasses import dataclass

import numpy as np

from emobias.core.stored import Array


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
