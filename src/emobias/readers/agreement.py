"""How far readers agree."""

import numpy as np

from emobias.core.estimates import MIN_SAMPLE, Estimate, Resampled, Unmeasured, bootstrap_weights
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.corpus.ratings import Ratings


def interval_alpha(ratings: Ratings, text_weights: np.ndarray | None = None) -> np.ndarray:
    """Krippendorff's interval alpha for each dimension; with weights (draws × texts), for each draw too.

    The squared differences over all pairs of n values sum to 2n times their squares about the mean, so no table of
    coincidences is needed. A text with one rating makes no pair and takes no part.
    """
    centred = ratings.values - mean_of_given(ratings.values)
    sums, counts = group_totals(ratings.texts, centred, ratings.text_count)
    squares, _ = group_totals(ratings.texts, centred**2, ratings.text_count)
    sums, squares, counts = (np.where(counts > 1, total, 0) for total in (sums, squares, counts))
    weights = np.ones(ratings.text_count) if text_weights is None else text_weights
    within = weights @ ratio(counts * squares - sums**2, counts - 1, empty=0)
    total = weights @ counts
    overall = ratio(total * (weights @ squares) - (weights @ sums) ** 2, total - 1)
    # Where the paired ratings don't vary, `overall` is a rounding error.
    return 1 - ratio(within, np.where(overall > 1e-9 * (weights @ squares), overall, 0))


def agreement(ratings: Ratings, seed: int) -> list[Estimate | Unmeasured]:
    """The mean over dimensions, and then each one. The bootstrap is over texts, so it speaks of these readers."""
    draws = interval_alpha(ratings, bootstrap_weights(ratings.text_count, np.random.default_rng(seed)))
    counts = group_totals(ratings.texts, ratings.values, ratings.text_count)[1]
    shared = (counts > 1).sum(axis=0)
    if not shared.any():
        return [Unmeasured("No text was rated by two readers.")] * (1 + len(shared))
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
