"""The measures. Each is a function of sums over rows, so that folds, groups and bootstrap draws share one formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from emobias.core.estimates import PERCENT
from emobias.core.grouping import ratio
from emobias.core.stored import Array
from emobias.corpus.columns import Columns, indicators, likeliest_classes
from emobias.corpus.scales import any_classes, class_counts, class_indices, class_steps

R2, F1, ERROR, LOG_LOSS = "regression", "classification", "error", "log_loss"
KEYS = {R2: "r2", F1: "f1", ERROR: "error", LOG_LOSS: "log_loss"}
"""What users know each task's measure by."""
Predictions = dict[str, dict[str, Array]]
"""By task, then by name; each for the rows of `design.held_out` × its columns.

R2 has expected ratings and probabilities of votes. A model may also say which class (F1) and which answer (ERROR) it
would bet on. Where it doesn't, or has NaN, that is the one nearest to what it expects.
"""
SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Measure:
    terms: Callable[[Columns, np.ndarray, np.ndarray, np.ndarray], Any]
    """From the truth, the prediction and each answer's share of its text, to what is summed over rows."""
    from_totals: Callable[[Columns, np.ndarray], np.ndarray]
    """To a score for each question."""
    bounds: tuple[float, float]
    lower_is_better: bool = False


def tasks_for(columns: Columns) -> list[str]:
    return [R2, *[F1] * any_classes(columns.scales), ERROR, *[LOG_LOSS] * bool(columns.layers)]


def bets(columns: Columns, task: str, expected: np.ndarray, stated: np.ndarray | None) -> np.ndarray:
    """What a model answers in a task: the place of a class for F1, and the answer itself for ERROR."""
    if task in (R2, LOG_LOSS):
        return expected
    lows, highs = (np.array([getattr(one, end) for one in columns.scales]) for end in ("low", "high"))
    nearest = class_indices(inside := expected.clip(lows, highs), columns.scales)
    for layer, own in columns.of_layers:
        nearest[:, own] = likeliest_classes(layer, expected[:, own])[:, -len(indicators(layer)) :]
    if task == ERROR:
        nearest = np.where(np.isnan(nearest), inside, lows + class_steps(columns.scales) * nearest)
    return nearest if stated is None else np.where(np.isnan(stated), nearest, stated)


def r2_terms(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Rows × (count, rating, its square, squared error) for each column."""
    given = ~np.isnan(truth)
    return np.hstack([given, *(np.where(given, term, 0) for term in (truth, truth**2, (truth - predicted) ** 2))])


def r2_from(columns: Columns, totals: np.ndarray) -> np.ndarray:
    """Over a layer's columns together, which is Brier's skill score."""
    count, total, squares, errors = np.split(totals, 4, axis=-1)
    spread = columns.summed(squares - ratio(total**2, count, empty=0))
    return 100 * (1 - ratio(columns.summed(errors), np.where(spread > 1e-9 * columns.summed(squares), spread, 0)))


def _f1_terms(columns: Columns, truth: np.ndarray, predicted: np.ndarray, _: np.ndarray) -> sparse.csr_array:
    """Rows × (hits, true or predicted) for each column and class."""
    truth, classes = class_indices(truth, columns.scales), max(class_counts(columns.scales))
    rows, places = np.nonzero(~np.isnan(truth))
    true, said = (places * classes + side[rows, places].astype(int) for side in (truth, np.nan_to_num(predicted)))
    width, hit = truth.shape[1] * classes, true == said
    cells = np.concatenate([rows[hit], rows, rows]), np.concatenate([true[hit], width + true, width + said])
    return sparse.csr_array((np.ones(len(cells[0])), cells), shape=(len(truth), 2 * width))


def _f1_from(columns: Columns, totals: np.ndarray) -> np.ndarray:
    """As in scikit-learn, a class that is neither true nor predicted anywhere doesn't count."""
    hits, either = np.split(totals, 2, axis=-1)
    each = ratio(2 * hits, either).reshape(len(totals), len(columns), -1)
    for layer, own in columns.of_layers:
        if len(indicators(layer)) == len(layer.classes):  # There, 0 is no class.
            each[:, own, 0] = np.nan
    return 100 * ratio(columns.summed(np.nansum(each, axis=2)), columns.summed((~np.isnan(each)).sum(axis=2)))


def errors(columns: Columns, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """A question's error is the mean over its columns. As in LeWiDi 2025, a rating's is over its scale's points."""
    spans = [one.high - one.low or 1 for one in columns.scales] + np.nan_to_num(
        class_steps(columns.scales)
    ) * ~columns.is_vote
    return np.asarray(abs(truth - predicted) / spans * np.maximum(columns.among / 2, 1))


def _error_terms(columns: Columns, truth: np.ndarray, predicted: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.hstack([shares, np.where(shares > 0, shares * errors(columns, truth, predicted), 0)])


def log_losses(columns: Columns, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """A layer's is the mean over its columns. `truth` may be shares of votes. NaN for a rating."""
    yes, no = (np.log(np.maximum(side, SMALLEST_PROBABILITY)) for side in (predicted, 1 - predicted))
    return np.where(columns.is_vote, -truth * yes * columns.among - (1 - truth) * no * (columns.among == 1), np.nan)


def _log_loss_terms(columns: Columns, truth: np.ndarray, predicted: np.ndarray, _: np.ndarray) -> np.ndarray:
    losses = log_losses(columns, truth, predicted)
    return np.hstack([~np.isnan(losses), np.nan_to_num(losses)])


def _mean_from(columns: Columns, totals: np.ndarray) -> np.ndarray:
    weights, sums = np.split(totals, 2, axis=-1)
    return ratio(columns.summed(sums), columns.summed(weights))


MEASURES = {
    R2: Measure(lambda _, truth, predicted, __: r2_terms(truth, predicted), r2_from, (-np.inf, 100.0)),
    F1: Measure(_f1_terms, _f1_from, PERCENT),
    ERROR: Measure(_error_terms, _mean_from, (0.0, 1.0), lower_is_better=True),
    LOG_LOSS: Measure(_log_loss_terms, _mean_from, (0.0, np.inf), lower_is_better=True),
}
