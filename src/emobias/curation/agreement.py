"""How far readers agree."""

from dataclasses import replace

import numpy as np

from emobias.core.estimates import MIN_SAMPLE, Estimate, Resampled, Unmeasured, bootstrap_weights
from emobias.core.grouping import group_sums, group_totals, mean_of_given, ratio
from emobias.corpus.columns import Columns
from emobias.corpus.ratings import Ratings


def alpha(ratings: Ratings, columns: Columns, text_weights: np.ndarray | None = None) -> np.ndarray:
    """Krippendorff's alpha for each question; with weights (draws × texts), for each draw too.

    It is interval alpha. Over a layer's columns together that is nominal alpha, or with several labels Hamming's. The
    squared differences over all pairs of n values sum to 2n times their squares about the mean, so no table of
    coincidences is needed. A text with one answer makes no pair and takes no part.
    """
    each = []
    for column in ratings.values.T:
        centred = column - mean_of_given(column)
        each.append(
            (
                *group_totals(ratings.texts, centred, ratings.text_count),
                group_totals(ratings.texts, centred**2, ratings.text_count)[0],
            )
        )
    sums, counts, squares = np.stack(each, axis=2)
    sums, squares, counts = (np.where(counts > 1, total, 0) for total in (sums, squares, counts))
    weights = np.ones(ratings.text_count) if text_weights is None else text_weights
    within = columns.summed(weights @ ratio(counts * squares - sums**2, counts - 1, empty=0))
    total = weights @ counts
    overall = columns.summed(ratio(total * (weights @ squares) - (weights @ sums) ** 2, total - 1))
    # Where the paired answers don't vary, `overall` is a rounding error.
    return 1 - ratio(within, np.where(overall > 1e-9 * columns.summed(weights @ squares), overall, 0))


def mid_ranks(ratings: Ratings) -> Ratings:
    """Of one column, among the ratings that make a pair. Interval alpha on these is ordinal alpha."""
    paired = ratings[np.bincount(ratings.texts, minlength=ratings.text_count)[ratings.texts] > 1]
    _, places, counts = np.unique(paired.values[:, 0], return_inverse=True, return_counts=True)
    return replace(paired, values=(counts.cumsum() - counts / 2)[places, None])


def agreement(ratings: Ratings, columns: Columns, seed: int) -> list[Estimate | Unmeasured]:
    """The mean over questions, and then each one. The bootstrap is over texts, so it speaks of these readers."""
    draws = alpha(ratings, columns, bootstrap_weights(ratings.text_count, np.random.default_rng(seed)))
    counts = columns.summed(group_sums(ratings.texts, ~np.isnan(ratings.values), ratings.text_count)) / columns.widths
    shared = (counts > 1).sum(axis=0)
    if not shared.any():
        return [Unmeasured("No text has answers from two readers.")] * (1 + len(shared))
    averaged = np.isfinite(draws[0]) & (shared >= MIN_SAMPLE)
    mean = mean_of_given(draws[:, averaged], axis=1), min(shared[averaged], default=shared.max())
    each = (mean, *zip(draws.T, shared, strict=True))
    return [_estimate(Resampled(column, int(texts), (-1, 1)), counts[counts > 1].mean()) for column, texts in each]


def _estimate(alpha: Resampled, readers_each: float) -> Estimate | Unmeasured:
    """Alpha is an intraclass correlation, whose error is more nearly constant on Fisher's z scale, so both count."""
    inside = np.clip(alpha.draws, 1e-6 - 1 / (readers_each - 1), 1 - 1e-6)
    plain = alpha.estimate()
    fisher = Resampled(np.log((1 + (readers_each - 1) * inside) / (1 - inside)), alpha.sample).estimate()
    if isinstance(plain, Unmeasured) or isinstance(fisher, Unmeasured):
        return plain
    low, high = 1 - readers_each / (np.exp([fisher.low, fisher.high]) + readers_each - 1)
    return Estimate(plain.value, min(plain.low, float(low)), max(plain.high, float(high)))
