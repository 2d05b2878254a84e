"""The reader study's predictions, turned into tidy tables of scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Estimate, Resampled, Unmeasured
from emobias.core.frames import Tables, estimate_in, estimated, from_rows, stacked, where
from emobias.core.grouping import mean_of_given, ratio
from emobias.core.validation import Validation
from emobias.readers.agreement import agreement
from emobias.readers.checks import audience_check, interval_check
from emobias.readers.folds import Design
from emobias.readers.groups import group_biases
from emobias.readers.peb import text_statistics
from emobias.readers.profile.bins import fit_bins
from emobias.readers.profile.evaluation import (
    CONSENSUS,
    CONSENSUS_PEB,
    FORECAST,
    HIGH,
    LOW,
    NO_HISTORY,
    PROFILE,
    SPREAD,
)
from emobias.readers.scales import tasks_for
from emobias.readers.scores import Predictions, Score, estimate_of, score, score_rows
from emobias.readers.significance import pairwise_tests
from emobias.readers.support import HistorySupport

HEADLINE = ("AVG", "TXT", "TXT+DEM", "PEB", "TXT+PEB", "ALL", PROFILE)
CONSTANT = "Everybody gave the same answer there, to all the texts or all but one or two."
GAINS = (
    ("TXT+PEB", "TXT"),
    ("TXT+DEM", "TXT"),
    (PROFILE, "AVG"),
    (PROFILE, "TXT+PEB"),
    (PROFILE, NO_HISTORY),
    (CONSENSUS_PEB, "TXT+PEB"),
    (CONSENSUS_PEB, CONSENSUS),
    (PROFILE, CONSENSUS_PEB),
)


@dataclass(frozen=True, eq=False, repr=False)
class ReaderTables(Tables):
    """Where a table has a `dimension`, null stands for the mean over dimensions."""

    agreement: pl.DataFrame
    distributions: pl.DataFrame
    controversy: pl.DataFrame
    scores: pl.DataFrame
    fold_scores: pl.DataFrame
    gains: pl.DataFrame
    tests: pl.DataFrame
    correlations: pl.DataFrame
    sizes: pl.DataFrame
    intervals: pl.DataFrame
    audience: pl.DataFrame
    groups: pl.DataFrame
    histories: pl.DataFrame
    """How many test ratings are by a reader with each number of past ratings."""
    left_out: pl.DataFrame
    """The dimensions that the means leave out, and why."""

    @property
    def r2(self) -> dict[str, Estimate | Unmeasured]:
        """By scenario."""
        return self._overall("regression")

    @property
    def f1(self) -> dict[str, Estimate | Unmeasured]:
        return self._overall("classification")

    @property
    def alpha(self) -> dict[str, Estimate | Unmeasured]:
        """Krippendorff's, by dimension."""
        found = {name: estimate_in(self.agreement, dimension=name) for name in self.agreement["dimension"].drop_nulls()}
        return found | {name: Unmeasured(reason) for name, reason in self.left_out.rows() if name not in found}

    @property
    def gain(self) -> Estimate | Unmeasured:
        """What a reader's history adds to the model's R²."""
        return estimate_in(self.gains, task="regression", scenario=PROFILE, over=NO_HISTORY)

    def _overall(self, task: str) -> dict[str, Estimate | Unmeasured]:
        scores = where(self.scores, task=task, dimension=None)
        return {
            name: estimate_in(scores, scenario=name)
            if name in scores["scenario"]
            else Unmeasured(self.why_absent(name, task))
            for name in HEADLINE
        }

    def why_absent(self, scenario: str, task: str) -> str:
        return "It wasn't trained."


def summarise(design: Design, predictions: Predictions, demographics: pl.DataFrame) -> ReaderTables:
    scores = {task: score(design, task, predictions[task]) for task in tasks_for(design.dimensions)}
    forecast = predictions[FORECAST]
    sizes = {
        tuple(name.split("/")): scores["regression"].pop(name) for name in list(scores["regression"]) if is_size(name)
    }
    alpha, support = agreement(design.ratings, design.seed), HistorySupport.of(design)
    for named in scores.values():
        named |= {
            name: replace(named[name], reason=support.why_no_peb) for name in named if "PEB" in name or name == "ALL"
        }
    values, names = design.ratings.values, [None, *(dimension.name for dimension in design.dimensions)]
    deviations = np.sqrt(mean_of_given((values - mean_of_given(values)) ** 2))
    shared = np.flatnonzero(np.bincount(design.ratings.texts, minlength=design.ratings.text_count) > 1)
    lengths, counts = np.unique(support.past_ratings[design.held_out["is_test"].to_numpy()], return_counts=True)
    return ReaderTables(
        agreement=from_rows(
            {"dimension": name, **estimated(figure), "deviation": deviation}
            for name, figure, deviation in zip(names, alpha, [deviations.mean(), *deviations], strict=True)
        ),
        distributions=_distributions(design),
        controversy=pl.DataFrame(
            {"text_id": shared, "controversy": text_statistics(design.ratings).controversy[shared]}
        ),
        scores=from_rows(
            {"task": task, "scenario": name, **row}
            for task in scores
            for name, one in scores[task].items()
            for row in score_rows(design, task, one)
        ),
        fold_scores=from_rows(
            {"task": task, "scenario": name, "dimension": dimension, "repeat": repeat, "fold": fold, "value": value}
            for task in scores
            for name, one in scores[task].items()
            for dimension, _, folds in one.by_dimension(design)
            for (repeat, fold), value in np.ndenumerate(folds)
        ).fill_nan(None),
        gains=from_rows(
            {
                "task": task,
                "scenario": name,
                "over": other,
                **estimated(estimate_of(task, _gain(named, name, other, support))),
            }
            for task, named in scores.items()
            for name, other in GAINS
            if name in named and other in named
        ),
        tests=stacked(
            pairwise_tests(
                {name: named[name].overall_folds for name in HEADLINE if name in named and not named[name].reason}
            ).with_columns(task=pl.lit(task))
            for task, named in scores.items()
        ),
        correlations=from_rows(
            row
            for task, named in scores.items()
            if "PEB" in named and not support.why_no_peb
            for row in _correlations(task, named, alpha)
        ),
        sizes=from_rows(
            {"scenario": name, "rule": rule, "length": int(length), **row}
            for (name, rule, length), one in sizes.items()
            for row in score_rows(design, "regression", replace(one, reason=_why_no_size(name, int(length), support)))
        ),
        intervals=interval_check(design, forecast[LOW], forecast[HIGH]),
        audience=audience_check(design, forecast[SPREAD]),
        groups=group_biases(design, demographics),
        histories=pl.DataFrame({"past_ratings": lengths, "test_ratings": counts}),
        left_out=_left_out(design, scores["regression"][PROFILE]),
    )


def _gain(scores: Mapping[str, Score], name: str, other: str, support: HistorySupport) -> Resampled:
    gain = scores[name].overall - scores[other].overall
    if (name, other) in (("TXT+PEB", "TXT"), (CONSENSUS_PEB, CONSENSUS)):
        return support.gain_of_peb(gain)
    return support.gain_of_history(gain) if other in (NO_HISTORY, CONSENSUS_PEB) else gain


def _why_no_size(scenario: str, length: int, support: HistorySupport) -> str | None:
    return support.why_not_reached(length) or (None if scenario == PROFILE else support.why_no_peb)


def _left_out(design: Design, score: Score) -> pl.DataFrame:
    reasons = dict.fromkeys(design.constant, CONSTANT)
    for place, (name, figure, _) in enumerate(list(score.by_dimension(design))[1:]):
        if name and score.averaged.any() and not score.averaged[place]:
            reasons[name] = f"That is for R² and F1. {estimated(figure)['reason']}"
    return pl.DataFrame(list(reasons.items()), {"dimension": pl.String, "reason": pl.String}, orient="row")


def is_size(name: str) -> bool:
    return name.startswith(("TXT+PEB/", f"{PROFILE}/"))


def validate(design: Design, predictions: Predictions) -> Validation:
    """On dev texts and dev readers."""
    scores = score(design, "regression", {name: predictions["regression"][name] for name in ("AVG", PROFILE)}, "dev")
    return Validation.of("R²", scores[PROFILE].overall, "the average rating", scores["AVG"].overall)


def _distributions(design: Design) -> pl.DataFrame:
    rows = []
    for dimension, column in zip(design.dimensions, design.ratings.values.T, strict=True):
        bins, given = fit_bins(dimension, column), column[~np.isnan(column)]
        shares = 100 * ratio(np.bincount(bins.index(given), minlength=len(bins.means)), np.array(len(given)))
        rows += [
            {"dimension": dimension.name, "rating": name, "position": position, "share": share}
            for name, position, share in zip(bins.names, bins.means, shares, strict=True)
        ]
    return from_rows(rows)


def _correlations(
    task: str, scores: Mapping[str, Score], agreements: Sequence[Estimate | Unmeasured]
) -> Iterator[dict[str, Any]]:
    """Section 7 of the paper: Pearson's r across dimensions."""
    text, peb, both = (
        np.where(scores[name].averaged, scores[name].pooled, np.nan) for name in ("TXT", "PEB", "TXT+PEB")
    )
    alpha = np.array([one.value if isinstance(one, Estimate) else np.nan for one in agreements[1:]])
    compared = {
        "TXT with PEB": (text, peb),
        "the sum of TXT and PEB with TXT+PEB": (text + peb, both),
        "alpha with PEB": (alpha, peb),
        "alpha with TXT": (alpha, text),
    }
    for name, pair in compared.items():
        columns = np.stack(pair)[:, np.isfinite(pair).all(axis=0)]
        if columns.shape[1] >= 3 and np.ptp(columns, axis=1).all():
            yield {"task": task, "between": name, "r": np.corrcoef(columns)[0, 1], "dimensions": columns.shape[1]}
