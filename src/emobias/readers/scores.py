"""R² and macro-F1 in percent, under any weighting of the rows, so that folds and bootstrap draws share one formula."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from emobias.core.estimates import DRAWS, MIN_SAMPLE, PERCENT, Estimate, Resampled, Unmeasured, bootstrap_weights
from emobias.core.frames import estimated
from emobias.core.grouping import mean_of_given, ratio
from emobias.core.stored import Array
from emobias.readers.folds import Design, Part
from emobias.readers.scales import class_counts, class_indices, has_classes
from emobias.readers.support import sample_of_a_split

ROWS_AT_ONCE = 5_000
R2_BOUNDS = (-np.inf, 100.0)
F1_SAMPLE = 100
F1_UNCERTAIN = f"With under {F1_SAMPLE} test texts or readers, a rare rating moves macro-F1 more than resampling shows."
Predictions = dict[str, dict[str, Array]]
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
    """Each array has the dimension as its last axis. A split's folds are pooled, and then the repeats averaged."""

    draws: np.ndarray
    """The bootstrap over readers and texts. All scores of a design share their draws, so they can be subtracted."""
    folds: np.ndarray
    """Repeats × folds, each fold alone."""
    samples: np.ndarray
    bounds: tuple[float, float]
    reason: str | None = None
    """Why the score means nothing on this corpus, if so."""

    @property
    def pooled(self) -> np.ndarray:
        return self.draws[0]

    @property
    def averaged(self) -> np.ndarray:
        """The dimensions in the mean. One with a handful of ratings would swamp it, unless all are so."""
        scored = np.isfinite(self.pooled)
        return enough if (enough := scored & (self.samples >= MIN_SAMPLE)).any() else scored

    @property
    def overall(self) -> Resampled:
        sample = min(self.samples[self.averaged], default=self.samples.max())
        return Resampled(mean_of_given(self.draws[:, self.averaged], axis=1), int(sample), self.bounds, self.reason)

    @property
    def overall_folds(self) -> np.ndarray:
        return mean_of_given(self.folds[..., self.averaged], axis=2)

    def by_dimension(self, design: Design) -> Iterator[tuple[str | None, Resampled, np.ndarray]]:
        """The mean first, as None. Each comes with its scores by fold."""
        yield None, self.overall, self.overall_folds
        for place, dimension in enumerate(design.dimensions):
            own = Resampled(self.draws[:, place], int(self.samples[place]), self.bounds, self.reason)
            yield dimension.name, own, self.folds[..., place]


def score(design: Design, task: str, predictions: Mapping[str, np.ndarray], part: Part = "test") -> dict[str, Score]:
    held_out, classes = design.held_out, max(class_counts(design.dimensions))
    random = np.random.default_rng([design.seed, DRAWS])
    reader_draws, text_draws = (
        bootstrap_weights(count, random).T.copy() for count in (design.ratings.reader_count, design.ratings.text_count)
    )
    fold_count, held_rows = design.splits[0].fold_count, held_out["row"].to_numpy()
    by_repeat: dict[str, list[np.ndarray]] = {name: [] for name in predictions}
    for repeat in range(len(design.splits)):
        wanted, totals, spread = design.places(repeat, part), np.zeros(()), np.zeros(())
        for places in np.array_split(wanted, len(wanted) // ROWS_AT_ONCE + 1):
            rows = design.ratings[held_rows[places]]
            in_fold = held_out["fold"].to_numpy()[places, None] == np.arange(fold_count)
            drawn = reader_draws[rows.readers] * text_draws[design.originals[rows.texts]]
            weights = np.hstack([in_fold, drawn], dtype=float)
            if task == "regression":
                terms = np.hstack([r2_terms(rows.values, predicted[places]) for predicted in predictions.values()])
            else:
                truth = class_indices(rows.values, design.dimensions)
                terms = sparse.hstack([f1_terms(truth, one[places], classes) for one in predictions.values()], "csr")
                spread = spread + weights.T @ r2_terms(truth, truth)
            totals = totals + (terms.T @ weights).T
        for name, total in zip(predictions, np.split(totals, len(predictions), axis=1), strict=True):
            if task == "regression":
                by_repeat[name].append(r2_from(total))
            else:  # As for R², ratings that don't vary give no score.
                by_repeat[name].append(np.where(np.isnan(r2_from(spread)), np.nan, f1_from(total, classes)))
    samples = np.array([sample_of_a_split(design, part, ~np.isnan(own[held_rows])) for own in design.ratings.values.T])
    scores = {}
    for name, repeats in by_repeat.items():
        folds, draws = np.split(np.stack(repeats), [fold_count], axis=1)
        scores[name] = Score(mean_of_given(draws), folds, samples, R2_BOUNDS if task == "regression" else PERCENT)
    return scores


def estimate_of(task: str, figure: Resampled) -> Estimate | Unmeasured:
    """Of a score, or of a difference of two."""
    found = figure.estimate()
    if task == "classification" and isinstance(found, Estimate) and figure.sample < F1_SAMPLE:
        return Unmeasured(F1_UNCERTAIN, found.value)
    return found


def score_rows(design: Design, task: str, one: Score) -> Iterator[dict[str, Any]]:
    continuous = {scale.name for scale in design.dimensions if task == "classification" and not has_classes(scale)}
    for name, figure, folds in one.by_dimension(design):
        given = np.empty(0) if one.reason else folds[np.isfinite(folds)]
        figure = figure.unless("A continuous scale has no classes." if name in continuous else None)
        yield {
            "dimension": name,
            **estimated(estimate_of(task, figure)),
            "fold_mean": float(given.mean()) if len(given) else None,
            "fold_deviation": float(given.std()) if len(given) else None,
        }
