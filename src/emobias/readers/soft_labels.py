"""Scores of a text's predicted distribution of answers, against its readers' own, as LeWiDi has them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Resampled
from emobias.core.frames import estimated, from_rows
from emobias.core.grouping import group_sums, group_totals, mean_of_given, ratio
from emobias.corpus.columns import slices
from emobias.corpus.scales import class_counts, class_indices, has_classes
from emobias.readers.design import Design
from emobias.readers.measures import R2, Predictions, log_losses
from emobias.readers.splits import Fold

DISTRIBUTIONS = "distributions"
"""The task of `Predictions` that has `distribution_sums`, added over the folds of each repeat."""
MANHATTAN, CROSS_ENTROPY, WASSERSTEIN = "Manhattan distance", "cross-entropy", "Wasserstein distance"


def distribution_sums(design: Design, fold: Fold, probabilities: list[np.ndarray]) -> np.ndarray:
    """Texts × the points of each dimension's scale, over the test ratings. Each table is held-out rows × points."""
    asked, tested, sums = design.ratings[fold.held_out], fold.test[fold.held_out], [np.empty((len(design.groups), 0))]
    for dimension, ratings, table in zip(design.columns.dimensions, asked.values.T, probabilities, strict=False):
        rows = tested & ~np.isnan(ratings)
        own = table[rows] if has_classes(dimension) else np.zeros((rows.sum(), 1))
        sums.append(group_sums(asked.texts[rows], own, asked.text_count))
    return np.hstack(sums, dtype=np.float32)


def by_repeat(design: Design, sums: list[np.ndarray]) -> np.ndarray:
    """From each fold's `distribution_sums`."""
    return np.stack([sum(sums[place] for place in own) for own in np.split(np.arange(len(sums)), len(design.splits))])


def soft_label_scores(
    design: Design, predictions: Predictions, names: Sequence[str], hard: Sequence[str] = ()
) -> pl.DataFrame:
    """The mean over test texts. Ratings need a model that gives a distribution, and a scale of points.

    The models in `hard` give classes and no probabilities, and so get no cross-entropy.
    """
    weights, rows = design.bootstrap()[1], list[dict[str, Any]]()
    for name in names:
        found: dict[str, dict[str, list[Resampled]]] = {}
        for repeat in design.repeats:
            for measure, question, distances in _distances(design, predictions, name, repeat):
                if measure == CROSS_ENTROPY and name in hard:
                    continue
                groups = design.groups[given := ~np.isnan(distances)]
                draws = ratio(distances[given] @ weights[groups], weights[groups].sum(axis=0))
                found.setdefault(measure, {}).setdefault(question, []).append(Resampled(draws, len(set(groups))))
        for measure, questions in found.items():
            each = {question: _mean(own) for question, own in questions.items()}
            for dimension, figure in [(None, _mean([*each.values()])), *each.items()]:
                rows.append({"measure": measure, "scenario": name, "dimension": dimension, **estimated(figure)})
    return from_rows(rows)


def _mean(figures: list[Resampled]) -> Resampled:
    draws = mean_of_given(np.stack([one.draws for one in figures]))
    return Resampled(draws, round(np.mean([one.sample for one in figures])), (0, np.inf))


def _distances(
    design: Design, predictions: Predictions, name: str, repeat: int
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each with a distance for every text, or NaN."""
    columns, rows = design.columns, design.rows_at(places := design.places(repeat, "test"))
    if (sums := predictions.get(DISTRIBUTIONS, {}).get(name)) is not None:
        chosen = class_indices(rows.values, columns.scales)
        for place, (dimension, own) in enumerate(
            zip(columns.dimensions, slices(class_counts(columns.dimensions)), strict=True)
        ):
            if has_classes(dimension):
                counts = group_sums(rows.texts, chosen[:, [place]] == np.arange(own.stop - own.start), rows.text_count)
                apart = ratio(abs(np.cumsum(sums[repeat, :, own] - counts, axis=1)).sum(axis=1), counts.sum(axis=1))
                yield WASSERSTEIN, dimension.name, apart * dimension.step
    if columns.layers:
        said = np.where(np.isnan(rows.values), np.nan, predictions[R2][name][places])
        truth, said = (ratio(*group_totals(rows.texts, table, rows.text_count)) for table in (rows.values, said))
        for layer, own in columns.of_layers:
            yield MANHATTAN, layer.name, (abs(truth - said) * np.maximum(columns.among, 2))[:, own].mean(axis=1)
            yield CROSS_ENTROPY, layer.name, log_losses(columns, truth, said)[:, own].mean(axis=1)
