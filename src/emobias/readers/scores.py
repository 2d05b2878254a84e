"""Scores on the held-out rows: pooled, by fold, and in each draw of the bootstrap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from emobias.core.estimates import MIN_SAMPLE, Estimate, Resampled, Unmeasured
from emobias.core.frames import estimated
from emobias.core.grouping import group_sums, mean_of_given
from emobias.corpus.columns import Columns
from emobias.corpus.scales import has_classes
from emobias.readers.design import HeldOut, Part
from emobias.readers.measures import F1, LOG_LOSS, MEASURES, R2, Predictions, bets, r2_from, r2_terms
from emobias.readers.support import sample_of_a_split

ROWS_AT_ONCE = 5_000
SOME_QUESTIONS = "Only some questions have this score, so a mean wouldn't be like the others."
ONLY_VOTES = "Log loss is for votes."
F1_SAMPLE = 100
F1_UNCERTAIN = f"With under {F1_SAMPLE} test texts or readers, a rare answer moves macro-F1 more than resampling shows."


@dataclass(frozen=True)
class Score:
    """Each array has the question as its last axis. A split's folds are pooled, and then the repeats averaged."""

    draws: np.ndarray
    """The bootstrap over readers and texts. All scores of a design share their draws, so they can be subtracted."""
    folds: np.ndarray
    """Repeats × folds, each fold alone."""
    samples: np.ndarray
    bounds: tuple[float, float]
    reasons: Sequence[str | None]
    """Why a question has no such score, if so."""
    reason: str | None = None
    """Why the score means nothing on this corpus, if so."""

    @property
    def pooled(self) -> np.ndarray:
        return self.draws[0]

    @property
    def averaged(self) -> np.ndarray:
        """The questions in the mean. One with a handful of answers would swamp it, unless all are so."""
        scored = np.isfinite(self.pooled) & [not reason for reason in self.reasons]
        return enough if (enough := scored & (self.samples >= MIN_SAMPLE)).any() else scored

    @property
    def overall(self) -> Resampled:
        sample = min(self.samples[self.averaged], default=self.samples.max())
        reason = self.reason or (self.reasons[0] if all(self.reasons) else None)
        return Resampled(mean_of_given(self.draws[:, self.averaged], axis=1), int(sample), self.bounds, reason)

    @property
    def overall_folds(self) -> np.ndarray:
        return mean_of_given(self.folds[..., self.averaged], axis=2)

    def without(self, reasons: Sequence[str | None]) -> "Score":
        """Without the questions that have a reason."""
        return replace(self, reasons=[ours or theirs for ours, theirs in zip(self.reasons, reasons, strict=True)])

    def __sub__(self, other: "Score") -> Resampled:
        """Over the questions that both have."""
        return self.without(other.reasons).overall - other.without(self.reasons).overall

    def by_question(self, columns: Columns) -> Iterator[tuple[str | None, Resampled, np.ndarray]]:
        """The mean first, as None. Each comes with its scores by fold."""
        yield None, self.overall, self.overall_folds
        for place, (name, reason) in enumerate(zip(columns.questions, self.reasons, strict=True)):
            own = Resampled(self.draws[:, place], int(self.samples[place]), self.bounds, self.reason or reason)
            yield name, own, self.folds[..., place] * (np.nan if reason else 1)


def score(
    design: HeldOut, task: str, predictions: Predictions, part: Part = "test", names: Sequence[str] | None = None
) -> dict[str, Score]:
    """Of the named scenarios, or else of all."""
    columns, measure, names = design.columns, MEASURES[task], list(predictions[R2] if names is None else names)
    (reader_draws, text_draws), fold_of = design.bootstrap(), design.held_out["fold"].to_numpy()
    fold_count, by_repeat = fold_of.max(initial=0) + 1, {name: list[np.ndarray]() for name in names}
    for repeat in design.repeats:
        wanted, totals, spread = design.places(repeat, part), np.zeros(()), np.zeros(())
        answers = design.rows_at(wanted)
        of_text = group_sums(answers.texts, ~np.isnan(answers.values), answers.text_count)
        for places in np.array_split(wanted, len(wanted) // ROWS_AT_ONCE + 1):
            rows = design.rows_at(places)
            drawn = reader_draws[rows.readers] * text_draws[design.groups[rows.texts]]
            weights = np.hstack([fold_of[places, None] == np.arange(fold_count), drawn], dtype=float)
            shares = ~np.isnan(rows.values) / np.maximum(of_text[rows.texts], 1)
            terms = [
                measure.terms(columns, rows.values, said(design, task, predictions, name, places), shares)
                for name in names
            ]
            totals = totals + ((sparse.hstack(terms, "csr") if task == F1 else np.hstack(terms)).T @ weights).T
            if task == F1:
                spread = spread + weights.T @ r2_terms(rows.values, rows.values)
        # As for R², answers that don't vary give no score.
        constant = task == F1 and np.isnan(r2_from(columns, spread))
        for name, total in zip(names, np.split(totals, len(names), axis=1), strict=True):
            by_repeat[name].append(np.where(constant, np.nan, measure.from_totals(columns, total)))
    held_rows, firsts = design.held_out["row"].to_numpy(), np.cumsum([0, *columns.widths[:-1]])
    samples = np.array(
        [sample_of_a_split(design, part, ~np.isnan(design.ratings.values[held_rows, at])) for at in firsts]
    )
    scores = {}
    for name, repeats in by_repeat.items():
        folds, draws = np.split(np.stack(repeats), [fold_count], axis=1)
        scores[name] = Score(mean_of_given(draws), folds, samples, measure.bounds, _why_no_scores(columns, task))
    return scores


def said(design: HeldOut, task: str, predictions: Predictions, name: str, places: np.ndarray) -> np.ndarray:
    """A scenario's answers in a task, for some rows of `design.held_out`."""
    stated = predictions.get(task, {}).get(name)
    return bets(design.columns, task, predictions[R2][name][places], None if stated is None else stated[places])


def _why_no_scores(columns: Columns, task: str) -> list[str | None]:
    reasons = {F1: "A continuous scale has no classes.", LOG_LOSS: ONLY_VOTES}
    of_ratings = [None if task == F1 and has_classes(one) else reasons.get(task) for one in columns.dimensions]
    return of_ratings + [None] * len(columns.layers)


def estimate_of(task: str, figure: Resampled) -> Estimate | Unmeasured:
    """Of a score, or of a difference of two."""
    found = figure.estimate()
    if task == F1 and isinstance(found, Estimate) and figure.sample < F1_SAMPLE:
        return Unmeasured(F1_UNCERTAIN, found.value)
    return found


def score_rows(design: HeldOut, task: str, one: Score, beside: Score | None = None) -> Iterator[dict[str, Any]]:
    """A mean over other questions than those of the score `beside` it is left out."""
    for name, figure, folds in one.by_question(design.columns):
        if name is None and beside and [*map(bool, one.reasons)] != [*map(bool, beside.reasons)]:
            figure = figure.unless(SOME_QUESTIONS)
        given = np.empty(0) if figure.reason else folds[np.isfinite(folds)]
        yield {
            "dimension": name,
            **estimated(estimate_of(task, figure)),
            "fold_mean": float(given.mean()) if len(given) else None,
            "fold_deviation": float(given.std()) if len(given) else None,
        }
