"""What a history says about a new text beyond the offset and slope: the points that the reader uses, and on what.

All dimensions' bins stand side by side on one axis, so that a request costs a few array operations however many
dimensions it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emobias.core.grouping import sums_in_cells
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.effects import Histories, Profiles
from emobias.inference.profile.texts import Texts

# Few enough to stay in the processor's cache.
CELLS_AT_ONCE = 400_000
# In standard deviations of the ratings.
CONSENSUS_WIDTH = 0.5


@dataclass(frozen=True)
class Evidence:
    """A set of histories, prepared once for any number of texts."""

    scales: Scales
    profiles: Profiles
    starts: np.ndarray
    """Where each reader's rows start, and then where the last one's end."""
    texts: Texts
    given: np.ndarray
    chosen: np.ndarray
    """Rows × dimensions: the rating's place on the axis of bins."""
    left: np.ndarray
    """What the consensus and the profile don't explain of each rating."""
    habits: np.ndarray
    """2 × readers × bins: each reader's preference for a point, on its own dimension and on all with its scale."""

    @classmethod
    def of(cls, histories: Histories, profiles: Profiles, scales: Scales) -> "Evidence":
        past, axis = histories[np.argsort(histories.readers, kind="stable")], scales.axis
        given, chosen = ~np.isnan(past.values), scales.places(past.values)
        left = np.where(given, past.values - past.texts.consensus - profiles.shift(past.readers, past.texts), 0)
        used = sums_in_cells(past.readers, chosen, given, (past.count, len(axis.points)))
        habits = np.stack(
            [axis.preference(used, axis.shares, 8), axis.preference(used @ axis.twins, axis.twin_shares, 8)]
        )
        starts = np.searchsorted(past.readers, np.arange(past.count + 1))
        return cls(scales, profiles, starts, past.texts, given, chosen, left, habits)

    def pieces(self, readers: np.ndarray) -> Iterator[slice]:
        """Slices of the rows to predict, each small enough to pair with its readers' whole histories."""
        pairs, width = np.diff(self.starts)[readers], self.texts.position.shape[1] // 4 + self.given.shape[1]
        cells = np.cumsum(pairs * width + 3 * len(self.scales.axis.points))
        starts = [0, *np.flatnonzero(np.diff(cells // CELLS_AT_ONCE)) + 1, len(readers)]
        return (slice(start, stop) for start, stop in pairwise(starts))

    def features(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        """Features × rows × bins, of which a bin's log-odds are a weighted sum."""
        axis, lengths = self.scales.axis, self.starts[readers + 1] - self.starts[readers]
        new = np.repeat(np.arange(len(readers)), lengths)
        old = np.arange(len(new)) + (self.starts[readers] + lengths - np.cumsum(lengths))[new]
        given, chosen, shape = self.given.take(old, 0), self.chosen.take(old, 0), (len(readers), len(axis.points))

        cosine = np.einsum("pk,pk->p", texts.position.take(new, 0), self.texts.position.take(old, 0))
        alike = np.maximum(cosine[:, None], 0) ** 2 * given
        apart = (texts.consensus.take(new, 0) - self.texts.consensus.take(old, 0)) / CONSENSUS_WIDTH
        on_near = sums_in_cells(new, chosen, np.exp(-0.5 * apart**2) * given, shape)
        on_alike = sums_in_cells(new, chosen, alike, shape)
        left = sums_in_cells(new, chosen, alike * self.left.take(old, 0), shape)

        mean = (texts.consensus + self.profiles.shift(readers, texts)).take(axis.dimensions, 1)
        variance = (self.profiles.shift_variance(readers, texts) + texts.variance).take(axis.dimensions, 1)
        # Terms in x move a distribution along its scale, and terms in x² widen or narrow it.
        x = axis.points
        return np.stack(
            [
                x * mean,
                x * texts.consensus.take(axis.dimensions, 1),
                x * axis.totals(left) / (axis.totals(on_alike) + 1),
                x**2 * mean,
                x**2 * variance,
                *self.habits[:, readers],
                axis.preference(on_near, axis.shares, 2),
                axis.preference(on_alike, axis.shares, 1),
            ],
            dtype=np.float32,
        )
