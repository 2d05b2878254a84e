"""Scores for each reader and each demographic group, so that a gain on average can't hide a loss for a minority.

R² here sets a reader's or a group's squared error against the variance of everyone's answers. A reader who always
gives one answer has no variance of their own, and this way the parts average to the whole.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import ndtri, stdtrit

from emobias.core.estimates import LEVEL, Resampled
from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import mean_of_given, ratio
from emobias.readers.design import Design
from emobias.readers.groups import shown_groups
from emobias.readers.measures import ERROR, R2, Predictions, errors
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.scores import ROWS_AT_ONCE, said
from emobias.readers.support import sample_size

# PROFILE's own scores, and its R² less that of two others.
FIGURES = SCORE, MISTAKES, GAIN, LEAD = "r2", "error", "gain", "lead"
BOUNDS = {SCORE: (-np.inf, 100.0), MISTAKES: (0.0, 1.0)}
MIN_TEXTS = 5
TOO_FEW = f"It rests on fewer than {MIN_TEXTS} test texts."


def figures_by_row(design: Design, predictions: Predictions, baseline: str, kept: np.ndarray) -> dict[str, np.ndarray]:
    """For each test answer, over the `kept` questions. The mean of any set of rows is that set's figure."""
    places, columns = np.flatnonzero(design.held_out["is_test"]), design.columns
    truth = design.rows_at(places).values
    variance = columns.summed(mean_of_given((truth - mean_of_given(truth)) ** 2))

    def explained(name: str) -> np.ndarray:
        squares = columns.summed((truth - predictions[R2][name][places]) ** 2)
        return 100 * (1 - mean_of_given(ratio(squares, variance)[:, kept], axis=1))

    mistakes = (
        columns.summed(errors(columns, truth, said(design, ERROR, predictions, PROFILE, places))) / columns.widths
    )
    ours = explained(PROFILE)
    found = ours, mean_of_given(mistakes[:, kept], axis=1), ours - explained(NO_HISTORY), ours - explained(baseline)
    return dict(zip(FIGURES, found, strict=True))


def reader_scores(design: Design, figures: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """With Student's interval over the reader's test texts. Related texts count as one."""
    rows = design.ratings.readers, design.groups[design.ratings.texts]
    readers, groups = (ids[design.held_out.filter("is_test")["row"].to_numpy()] for ids in rows)
    table = pl.DataFrame({"reader_id": readers, "group": groups, **figures}).fill_nan(None).drop_nulls()
    each = table.group_by("reader_id", "group").mean().sort("reader_id", "group").drop("group")
    means = each.unpivot(index="reader_id", variable_name="figure").group_by("reader_id", "figure", maintain_order=True)
    table = means.agg(pl.col("value").mean(), texts=pl.len(), deviation=pl.col("value").std())
    value, enough = pl.col("value"), pl.col("texts") >= MIN_TEXTS
    factors = stdtrit(np.maximum(table["texts"].to_numpy(), 2) - 1, (1 + LEVEL) / 2)
    reach = pl.col("deviation") / pl.col("texts").sqrt() * pl.Series(factors)
    # All right or all wrong gives no deviation, so this is the exact binomial limit.
    exact = 1 - ((1 - LEVEL) / 2) ** (1 / pl.col("texts"))
    reach = pl.when(pl.col("figure") == MISTAKES, value.is_in([0.0, 1.0])).then(exact).otherwise(reach)
    least, most = (
        pl.col("figure").replace_strict({name: own[side] for name, own in BOUNDS.items()}, default=None)
        for side in (0, 1)
    )
    return table.select(
        pl.col("reader_id").cast(pl.Int32),
        "figure",
        "texts",
        value,
        low=pl.when(enough).then(pl.max_horizontal(value - reach, least)),
        high=pl.when(enough).then(pl.min_horizontal(value + reach, most)),
        reason=pl.when(~enough).then(pl.lit(TOO_FEW)),
    )


def group_scores(design: Design, figures: Mapping[str, np.ndarray], demographics: pl.DataFrame) -> pl.DataFrame:
    """The bootstrap's intervals, widened to hold for all the groups together (Bonferroni)."""
    values = np.column_stack([*figures.values()])
    given = np.isfinite(values).all(axis=1)
    rows, values = design.held_out.filter("is_test")["row"].to_numpy()[given], values[given]
    readers, texts = design.ratings.readers[rows], design.groups[design.ratings.texts[rows]]
    if not (
        groups := dict(shown_groups(demographics, np.bincount(readers, minlength=design.ratings.reader_count) > 0))
    ):
        return pl.DataFrame()
    (reader_draws, text_draws), members = (
        design.bootstrap(over_readers=True),
        sparse.csr_array(np.column_stack([*groups.values()]), dtype=float),
    )
    totals = np.zeros(())
    for own in np.array_split(np.arange(len(rows)), len(rows) // ROWS_AT_ONCE + 1):
        weights, inside = reader_draws[readers[own]] * text_draws[texts[own]], members[readers[own]].T
        totals = totals + np.stack([inside * column @ weights for column in (np.ones(len(own)), *values[own].T)])
    widening, listed = ndtri(1 - (1 - LEVEL) / 2 / len(groups)) / ndtri((1 + LEVEL) / 2), []
    for place, ((field, name), own) in enumerate(groups.items()):
        about = {"field": field, "group": name, "readers": int(own.sum())}
        for figure, draws in zip(figures, totals[1:, place] / totals[0, place], strict=True):
            found = Resampled(
                draws[0] + widening * (draws - draws[0]), sample_size(design, rows[own[readers]], over_readers=True)
            )
            listed.append(
                about | {"figure": figure, **estimated(replace(found, bounds=BOUNDS.get(figure, found.bounds)))}
            )
    return from_rows(listed)
