"""What a history says about a new text beyond the offset and slope: the points that the reader uses, and on what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from emobias.core.grouping import group_sums
from emobias.readers.profile.bins import Bins
from emobias.readers.profile.consensus import Texts
from emobias.readers.profile.effects import Histories, Profiles

PAIRS_AT_ONCE = 300_000
ROWS_AT_ONCE = 30_000
# In standard deviations of the ratings.
CONSENSUS_WIDTH = 0.5


def pieces(histories: Histories, readers: np.ndarray) -> Iterator[slice]:
    """Slices of the rows to predict, each small enough to pair with its readers' whole histories."""
    pairs = np.bincount(histories.readers, minlength=histories.count)[readers] + PAIRS_AT_ONCE // ROWS_AT_ONCE
    starts = np.r_[0, np.flatnonzero(np.diff(np.cumsum(pairs) // PAIRS_AT_ONCE)) + 1, len(readers)]
    return (slice(start, stop) for start, stop in pairwise(starts))


@dataclass(frozen=True)
class Evidence:
    """A set of histories, prepared once for any number of texts."""

    histories: Histories
    profiles: Profiles
    bins: Sequence[Bins]
    points: Sequence[np.ndarray]
    """Each bin's standardised value."""
    chosen: Sequence[np.ndarray]
    """For each dimension, history rows × bins: 1 at the reader's rating."""

    def features(self, readers: np.ndarray, texts: Texts) -> Iterator[np.ndarray]:
        """For each dimension, features × rows × bins, of which a bin's log-odds are a weighted sum."""
        past = self.histories
        rows = np.arange(len(past.readers))
        own = sparse.csr_array((np.ones(len(rows)), (past.readers, rows)), shape=(past.count, len(rows)))[readers]
        new, old = own.tocoo().coords

        def weighted(weights: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array((weights, own.indices, own.indptr), shape=own.shape)

        cosine = np.einsum("pk,pk->p", texts.position[new], past.texts.position[old])
        alike = weighted(np.maximum(cosine, 0) ** 2)
        left = past.values - past.texts.consensus - self.profiles.shift(past.readers, past.texts)
        given, left = ~np.isnan(left), np.nan_to_num(left)
        on_alike = alike @ left / (alike @ given + 1)
        mean = texts.consensus + self.profiles.shift(readers, texts)
        doubt = self.profiles.doubt(readers, texts) + texts.variance
        used = [group_sums(past.readers, chosen, past.count) for chosen in self.chosen]

        for d, (bins, x) in enumerate(zip(self.bins, self.points, strict=True)):
            near = np.exp(-0.5 * ((texts.consensus[new, d] - past.texts.consensus[old, d]) / CONSENSUS_WIDTH) ** 2)
            twins = [e for e, other in enumerate(self.bins) if np.array_equal(other.lows, bins.lows)]
            expected = np.mean([self.bins[e].shares for e in twins], axis=0)
            m, u, c = mean[:, [d]], doubt[:, [d]], texts.consensus[:, [d]]
            # Terms in x move a distribution along its scale, and terms in x² widen or narrow it.
            yield np.stack(
                [
                    x * m,
                    x * c,
                    x * on_alike[:, [d]],
                    x**2 * m,
                    x**2 * u,
                    _preference(used[d], bins.shares, 8)[readers],
                    _preference(np.sum([used[e] for e in twins], axis=0), expected, 8)[readers],
                    _preference(weighted(near) @ self.chosen[d], bins.shares, 2),
                    _preference(alike @ self.chosen[d], bins.shares, 1),
                ],
                dtype=np.float32,
            )


def _preference(counts: np.ndarray, shares: np.ndarray, prior_ratings: float) -> np.ndarray:
    """How much more than everyone this reader uses each bin, in log-odds, shrunk for a short history."""
    return np.log((counts / shares + prior_ratings) / (counts.sum(axis=1, keepdims=True) + prior_ratings))
