"""What a history says about a new text beyond the offset and slope: the points that the reader uses, and on what.

All dimensions' bins stand side by side on one axis, so that a request costs a few array operations however many
dimensions it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emobias.core.grouping import group_sums, sums_in_cells
from emobias.inference.profile.axis import Scales
from emobias.inference.profile.effects import Histories, Profiles, ReaderEffects
from emobias.inference.profile.taste import Tastes
from emobias.inference.profile.texts import Texts

# Few enough to stay in the processor's cache.
CELLS_AT_ONCE = 400_000
# In standard deviations of the ratings.
CONSENSUS_WIDTH = 0.5
# In the order of a head's weights. An older head has only the first nine.
FEATURES = (
    *("mean", "consensus", "left on similar texts", "width by mean", "width by variance"),
    *("habit", "habit on the scale", "habit at this consensus", "habit on similar texts"),
    *("log-odds", "log-odds of consensus", "habit nearby", "habit beyond consensus", "offset", "level"),
    *("steep slope", "sign of slope", "habit by consensus", "mean squared", "width by mean squared"),
    *("mean by variance", "log-odds by variance"),
)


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
    """4 × readers × bins: each reader's preference for a point on its own dimension, on all with its scale, with its
    neighbours, and beyond what the texts' consensus would lead to."""
    levels: np.ndarray
    """Each reader's mean answer, whatever the texts."""
    tastes: Tastes | None
    """If a text of the histories has loadings."""

    @classmethod
    def of(cls, histories: Histories, effects: ReaderEffects, scales: Scales) -> "Evidence":
        profiles = effects.condition(histories)
        past, axis = histories[np.argsort(histories.readers, kind="stable")], scales.axis
        given, chosen = ~np.isnan(past.values), scales.places(past.values)
        left = np.where(given, past.values - past.texts.consensus - profiles.shift(past.readers, past.texts), 0)
        used = sums_in_cells(past.readers, chosen, given, (past.count, len(axis.points)))
        expected = group_sums(
            past.readers, axis.odds(past.texts.consensus) * given.take(axis.dimensions, 1), past.count
        )
        total = axis.totals(used)
        habits = np.stack(
            [
                axis.preference(used, total, axis.shares, 8),
                axis.preference(used @ axis.twins, axis.totals(used @ axis.twins), axis.twin_shares, 8),
                axis.preference(used @ axis.neighbours, total, axis.shares @ axis.neighbours, 4),
                np.log((used + 2) / (expected * axis.shares + 2), dtype=np.float32),
            ]
        )
        levels = np.add.reduceat(used * axis.points / (total + 2), axis.bounds[:-1], axis=1)
        tastes = Tastes.of(past, effects, profiles) if past.texts.loadings.any() else None
        starts = np.searchsorted(past.readers, np.arange(past.count + 1))
        return cls(scales, profiles, starts, past.texts, given, chosen, left, habits, levels, tastes)

    def means(self, readers: np.ndarray, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """The Gaussian's mean answer, and what taste adds to it for a text that has loadings."""
        shift = self.profiles.shift(readers, texts)
        if self.tastes is None:
            return texts.consensus + shift, 0 * shift
        return texts.consensus + shift, (self.tastes.shift(readers, texts) - shift) * texts.loadings.any(axis=2)

    def pieces(self, readers: np.ndarray) -> Iterator[slice]:
        """Slices of the rows to predict, each small enough to pair with its readers' whole histories."""
        pairs, width = np.diff(self.starts)[readers], self.texts.position.shape[1] // 4 + self.given.shape[1]
        cells = np.cumsum(pairs * width + 3 * len(self.scales.axis.points))
        starts = [0, *np.flatnonzero(np.diff(cells // CELLS_AT_ONCE)) + 1, len(readers)]
        return (slice(start, stop) for start, stop in pairwise(starts))

    def features(self, readers: np.ndarray, texts: Texts) -> np.ndarray:
        """FEATURES × rows × bins, of which a bin's log-odds are a weighted sum."""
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

        means = texts.consensus + self.profiles.shift(readers, texts)
        offsets, slopes = np.split(self.profiles.mean[readers], 2, axis=1)
        variance = self.profiles.shift_variance(readers, texts) + texts.variance
        terms = means, texts.consensus, offsets, self.levels[readers], variance, texts.variance, slopes
        by_bin = np.stack(terms, dtype="f").take(axis.dimensions, 2)
        mean, consensus, offset, level, variance, text_variance, slope = by_bin
        x = axis.points.astype(np.float32)
        log_odds, (own, of_twins, nearby, beyond) = np.log(axis.odds(means)), self.habits[:, readers]
        # Terms in x move a distribution along its scale, and terms in x² widen or narrow it. A few readers turn the
        # scale round or ignore the text, so slopes are less Gaussian than their prior.
        return np.stack(
            [
                x * mean,
                x * consensus,
                x * axis.totals(left) / (axis.totals(on_alike) + 1),
                x**2 * mean,
                x**2 * variance,
                own,
                of_twins,
                axis.preference(on_near, axis.totals(on_near), axis.shares, 2),
                axis.preference(on_alike, axis.totals(on_alike), axis.shares, 1),
                log_odds,
                np.log(axis.odds(texts.consensus)),
                nearby,
                beyond,
                x * offset,
                x * level,
                x * consensus * slope**2,
                x * consensus * np.tanh(2 * slope),
                x * consensus * own,
                x * mean**2,
                x**2 * mean**2,
                3 * x * mean * text_variance,
                3 * log_odds * text_variance,
            ],
            dtype=np.float32,
        )
