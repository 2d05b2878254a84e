"""The columns' scales, with all their bins side by side on one axis."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from emobias.core.stored import Array
from emobias.corpus.columns import slices
from emobias.inference.profile.bins import Bins

# In standard deviations of the ratings.
NEIGHBOUR_WIDTH = 0.5


@dataclass(frozen=True)
class Axis:
    """Each array has an entry for every bin."""

    bounds: np.ndarray
    """Where each dimension's bins start, and then where the last one's end."""
    dimensions: np.ndarray
    points: np.ndarray
    """Standardised."""
    shares: np.ndarray
    twins: np.ndarray
    """Bins × bins: 1 for the same point of two dimensions that have the same scale."""
    variances: np.ndarray
    """Of the bin's column, standardised: 1, or less for a rare class."""

    @cached_property
    def blocks(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]

    @cached_property
    def twin_shares(self) -> np.ndarray:
        return self.shares @ self.twins / self.twins.sum(axis=0)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Bins × bins: how near two points of one dimension are."""
        nearness = np.exp(-0.5 * ((self.points[:, None] - self.points) / NEIGHBOUR_WIDTH) ** 2)
        return np.asarray(nearness * (self.dimensions[:, None] == self.dimensions))

    def odds(self, means: np.ndarray) -> np.ndarray:
        """How much likelier than usual each bin is where answers have these means. For a vote, that is exact.

        It is the first-order term of tilting the shares, bent by a softplus so that it stays above 0.
        """
        return np.asarray(
            np.logaddexp(0, 4 + 4 * self.points / self.variances * means.take(self.dimensions, 1), dtype="f") / 4 + 0.01
        )

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each bin, the sum over its dimension."""
        return np.add.reduceat(values, self.bounds[:-1], axis=1).take(self.dimensions, 1)

    def preference(
        self, counts: np.ndarray, totals: np.ndarray, shares: np.ndarray, prior_answers: float
    ) -> np.ndarray:
        """How much more than everyone a reader uses each bin, in log-odds, shrunk for a short history."""
        # A rare class gets the prior of a commoner one, or a single vote would make it a habit.
        prior = prior_answers * shares / self.variances
        return np.log((counts + prior) / (totals * shares + prior), dtype=np.float32)


@dataclass(frozen=True)
class Scales:
    means: Array
    deviations: Array
    bins: tuple[Bins, ...]
    choices: tuple[int, ...] = ()
    """The last columns are votes, and these many of them make each choice."""

    @cached_property
    def likelihoods(self) -> list[tuple[slice, slice]]:
        """The columns of each rating or choice, and where its outcomes are on the axis.

        A choice among several columns has their bins for 1 as its outcomes.
        """
        bounds, widths = self.axis.bounds, [1] * (len(self.bins) - sum(self.choices)) + list(self.choices)
        return [
            (own, slice(bounds[own.start] + several, bounds[own.stop], 1 + several))
            for own, several in zip(slices(widths), (width > 1 for width in widths), strict=True)
        ]

    @cached_property
    def is_vote(self) -> np.ndarray:
        """For each column."""
        return np.arange(len(self.bins)) >= len(self.bins) - sum(self.choices)

    def restored(self, standardised: np.ndarray) -> np.ndarray:
        return np.asarray(standardised * self.deviations + self.means)

    def standardise(self, ratings: np.ndarray) -> np.ndarray:
        return (ratings - self.means) / self.deviations

    def places(self, standardised: np.ndarray) -> np.ndarray:
        """Each rating's bin on the axis. A missing one gets its dimension's last."""
        columns = zip(self.bins, self.restored(standardised).T, strict=True)
        return np.column_stack([bins.index(column) for bins, column in columns]) + self.axis.bounds[:-1]

    @cached_property
    def axis(self) -> Axis:
        sizes = [len(bins.means) for bins in self.bins]
        dimensions = np.repeat(np.arange(len(sizes)), sizes)
        twins = [
            [np.eye(len(one.lows), len(other.lows)) * np.array_equal(one.lows, other.lows) for other in self.bins]
            for one in self.bins
        ]
        means, shares = (np.concatenate([getattr(bins, name) for bins in self.bins]) for name in ("means", "shares"))
        points = (means - self.means[dimensions]) / self.deviations[dimensions]
        variances = np.where(self.is_vote, np.minimum(np.bincount(dimensions, shares * points**2), 1), 1)
        return Axis(np.cumsum([0, *sizes]), dimensions, points, shares, np.block(twins), variances[dimensions])
