"""Choosing the bins of a scale."""

import numpy as np

from emobias.corpus.scales import has_classes
from emobias.corpus.schema import Dimension
from emobias.inference.profile.bins import Bins

RANGES = 16
FAVOURITE_SHARE = 0.04
# To a range, on average. With fewer, the ranges of a small study would be a list of its ratings.
MIN_RATINGS = 5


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
