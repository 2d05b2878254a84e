"""Whether PROFILE's intervals, probabilities and audience view hold on held-out texts."""

import numpy as np
import polars as pl

from emobias.core.frames import stacked
from emobias.core.grouping import group_totals, mean_of_given, ratio
from emobias.readers.design import Design
from emobias.readers.peb import text_statistics

# Predictions are kept as float32, and ratings as float64.
ROUNDING = 1e-4
MIN_READERS = 3
CALIBRATION_BINS = 10


def interval_check(design: Design, low: np.ndarray, high: np.ndarray) -> pl.DataFrame:
    tested, rated = np.flatnonzero(design.held_out["is_test"]), slice(len(design.columns.dimensions))
    truth, low, high = design.rows_at(tested).values[:, rated], low[tested, rated], high[tested, rated]
    inside = np.where(np.isnan(truth), np.nan, (low - ROUNDING <= truth) & (truth <= high + ROUNDING))
    columns = np.stack(
        [100 * mean_of_given(inside), mean_of_given((high - low) * np.where(np.isnan(truth), np.nan, 1))]
    )
    names = [None, *(dimension.name for dimension in design.columns.dimensions)]
    coverage, width = np.column_stack([mean_of_given(columns, axis=1), columns])
    return pl.DataFrame({"dimension": names, "coverage": coverage, "width": width}).fill_nan(None)


def calibration_check(design: Design, expected: np.ndarray) -> pl.DataFrame:
    """For each layer's probabilities, in ten ranges: their mean, and how often the class was then chosen."""
    tested = np.flatnonzero(design.held_out["is_test"])
    sides, tables = {"predicted": expected[tested], "observed": design.rows_at(tested).values}, []
    for layer, own in design.columns.of_layers:
        cells = pl.DataFrame({name: side[:, own].ravel().astype(float) for name, side in sides.items()}).drop_nans()
        ranges = cells.group_by(bin=(pl.col("predicted") * CALIBRATION_BINS).floor().clip(0, CALIBRATION_BINS - 1))
        means = ranges.agg(pl.all().mean(), votes=pl.len()).sort("bin")
        tables.append(means.select(pl.lit(layer.name).alias("dimension"), *sides, "votes"))
    return stacked(tables)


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
