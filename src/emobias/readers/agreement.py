"""How far readers agree."""

import numpy as np

from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.readers.ratings import Ratings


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
    return 1 - ratio(within, overall)
