"""Whether PROFILE's intervals and its audience view hold on held-out texts."""

import numpy as np
import polars as pl

from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.readers.folds import Design
from emobias.readers.peb import text_statistics

# Predictions are kept as float32, and ratings as float64.
ROUNDING = 1e-4
MIN_READERS = 3


def interval_check(design: Design, low: np.ndarray, high: np.ndarray) -> pl.DataFrame:
    tested = design.held_out["is_test"].to_numpy()
    truth, low, high = design.ratings.values[design.held_out["row"].to_numpy()[tested]], low[tested], high[tested]
    inside = np.where(np.isnan(truth), np.nan, (low - ROUNDING <= truth) & (truth <= high + ROUNDING))
    columns = np.stack(
        [100 * mean_of_given(inside), mean_of_given((high - low) * np.where(np.isnan(truth), np.nan, 1))]
    )
    names = [None, *(dimension.name for dimension in design.dimensions)]
    coverage, width = np.column_stack([mean_of_given(columns, axis=1), columns])
    return pl.DataFrame({"dimension": names, "coverage": coverage, "width": width}).fill_nan(None)


def audience_check(design: Design, spread: np.ndarray) -> pl.DataFrame:
    """For each test text: the controversy predicted without any of its ratings, and the one that its readers showed."""
    ratings = design.ratings
    counts = np.bincount(ratings.texts, minlength=ratings.text_count)
    # The prediction is for the population, so the sample's σ gets Bessel's correction here.
    observed = text_statistics(ratings).controversy * np.sqrt(ratio(counts, counts - 1))
    tested = design.held_out["is_test"].to_numpy()
    texts = ratings.texts[design.held_out["row"].to_numpy()[tested]]
    predicted = ratio(*group_totals(texts, spread[tested].mean(axis=1), ratings.text_count))
    rows = np.flatnonzero(~np.isnan(predicted) & (counts >= MIN_READERS))
    return pl.DataFrame({"text_id": rows, "predicted": predicted[rows], "observed": observed[rows]})
