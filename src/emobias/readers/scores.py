"""R² and macro-F1 in percent, under any weighting of the rows, so that folds and bootstrap draws share one formula."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from emobias.core.estimates import DRAWS, bootstrap_weights
from emobias.core.frames import estimated
from emobias.core.grouping import mean_of_given, ratio
from emobias.readers.folds import Design
from emobias.readers.scales import class_counts, class_indices

ROWS_AT_ONCE = 5_000
Predictions = Mapping[str, Mapping[str, np.ndarray]]
"""By task, then by name; each for the rows of `design.held_out`."""


def r2_terms(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """What R² sums over rows: rows × (count, rating, its square, squared error) for each dimension."""
    given = ~np.isnan(truth)
    return np.hstack([given, *(np.where(given, term, 0) for term in (truth, truth**2, (truth - predicted) ** 2))])


def r2_from(totals: np.ndarray) -> np.ndarray:
    count, total, squares, errors = np.split(totals, 4, axis=-1)
    spread = squares - ratio(total**2, count, empty=0)
    return 100 * (1 - ratio(errors, np.where(spread > 1e-9 * squares, spread, 0)))


def r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Averaged over the dimensions whose ratings vary."""
    return float(mean_of_given(r2_from(r2_terms(truth, predicted).sum(axis=0))))


def f1_terms(truth: np.ndarray, predicted: np.ndarray, classes: int) -> sparse.csr_array:
    """What F1 sums over rows: rows × (hits, true or predicted) for each dimension and class."""
    rows, dimensions = np.nonzero(~np.isnan(truth))
    true, said = (dimensions * classes + side[rows, dimensions].astype(int) for side in (truth, predicted))
    width, hit = truth.shape[1] * classes, true == said
    places = np.concatenate([rows[hit], rows, rows]), np.concatenate([true[hit], width + true, width + said])
    return sparse.csr_array((np.ones(len(places[0])), places), shape=(len(truth), 2 * width))


def f1_from(totals: np.ndarray, classes: int) -> np.ndarray:
    """As in scikit-learn, a class that is neither true nor predicted anywhere doesn't count."""
    hits, either = np.split(totals, 2, axis=-1)
    return 100 * mean_of_given(ratio(2 * hits, either).reshape(len(totals), -1, classes), axis=2)


@dataclass(frozen=True)
class Score:
    """Each has the dimension as its last axis. A split's folds are pooled, and then the repeats averaged."""

    draws: np.ndarray
    """The bootstrap over readers and texts. All scores of a design share their draws, so they can be subtracted."""
    folds: np.ndarray
    """The folds of all repeats, each alone."""

    @property
    def pooled(self) -> np.ndarray:
        return self.draws[0]

    @property
    def overall(self) -> np.ndarray:
        """The draws of the mean over dimensions."""
        return mean_of_given(self.draws, axis=1)


def score(
    design: Design, task: str, predictions: Mapping[str, np.ndarray], part: Literal["test", "dev"] = "test"
) -> dict[str, Score]:
    held_out, classes = design.held_out, max(class_counts(design.dimensions))
    random = np.random.default_rng([design.seed, DRAWS])
    reader_draws, text_draws = (
        bootstrap_weights(count, random).T.copy() for count in (design.ratings.reader_count, design.ratings.text_count)
    )
    fold_count = design.splits[0].fold_count
    by_repeat: dict[str, list[np.ndarray]] = {name: [] for name in predictions}
    for repeat in range(len(design.splits)):
        wanted = np.flatnonzero((held_out["repeat"] == repeat) & (held_out["is_test"] == (part == "test")))
        totals = np.zeros(())
        for places in np.array_split(wanted, len(wanted) // ROWS_AT_ONCE + 1):
            rows = design.ratings[held_out["row"].to_numpy()[places]]
            in_fold = held_out["fold"].to_numpy()[places, None] == np.arange(fold_count)
            weights = np.hstack([in_fold, reader_draws[rows.readers] * text_draws[rows.texts]], dtype=float)
            if task == "regression":
                terms = np.hstack([r2_terms(rows.values, predicted[places]) for predicted in predictions.values()])
            else:
                truth = class_indices(rows.values, design.dimensions)
                terms = sparse.hstack([f1_terms(truth, one[places], classes) for one in predictions.values()], "csr")
            totals = totals + (terms.T @ weights).T
        for name, total in zip(predictions, np.split(totals, len(predictions), axis=1), strict=True):
            by_repeat[name].append(r2_from(total) if task == "regression" else f1_from(total, classes))
    scores = {}
    for name, repeats in by_repeat.items():
        folds, draws = np.split(np.stack(repeats), [fold_count], axis=1)
        scores[name] = Score(mean_of_given(draws), np.concatenate(folds))
    return scores


def score_rows(design: Design, one: Score) -> Iterator[dict[str, Any]]:
    for (name, draws), (_, folds) in zip(by_dimension(design, one.draws), by_dimension(design, one.folds), strict=True):
        mean = float(mean_of_given(folds))
        yield {
            "dimension": name,
            **estimated(draws),
            "fold_mean": mean,
            "fold_deviation": float(np.sqrt(mean_of_given((folds - mean) ** 2))),
        }


def by_dimension(design: Design, values: np.ndarray) -> list[tuple[str | None, np.ndarray]]:
    return [
        (None, mean_of_given(values, axis=1)),
        *zip((dimension.name for dimension in design.dimensions), values.T, strict=True),
    ]
