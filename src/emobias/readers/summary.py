"""The reader study's predictions, turned into tidy tables of scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from emobias.core.estimates import Validation, bootstrap_weights
from emobias.core.frames import Tables, estimated, from_rows, stacked
from emobias.core.grouping import mean_of_given, ratio
from emobias.readers.agreement import interval_alpha
from emobias.readers.checks import audience_check, interval_check
from emobias.readers.folds import Design
from emobias.readers.groups import group_biases
from emobias.readers.peb import text_statistics
from emobias.readers.profile.bins import fit_bins
from emobias.readers.profile.evaluation import CLASSES, CONSENSUS_PEB, EXTRAS, HIGH, LOW, NO_HISTORY, PROFILE, SPREAD
from emobias.readers.scores import Predictions, Score, by_dimension, score, score_rows
from emobias.readers.significance import pairwise_tests

HEADLINE = ("AVG", "TXT", "TXT+DEM", "PEB", "TXT+PEB", "ALL", PROFILE)
GAINS = (
    ("TXT+PEB", "TXT"),
    ("TXT+DEM", "TXT"),
    (PROFILE, "TXT+PEB"),
    (PROFILE, NO_HISTORY),
    (CONSENSUS_PEB, "TXT+PEB"),
    (PROFILE, CONSENSUS_PEB),
)


@dataclass(frozen=True)
class ReaderStudy(Tables):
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


def with_profile(predictions: Predictions, profile: Mapping[str, np.ndarray]) -> Predictions:
    added = {
        "regression": {name: values for name, values in profile.items() if name not in EXTRAS},
        "classification": {PROFILE: profile[CLASSES]},
    }
    return {task: {**named, **added[task]} for task, named in predictions.items()}


def summarise(
    design: Design, predictions: Predictions, profile: Mapping[str, np.ndarray], demographics: pl.DataFrame
) -> ReaderStudy:
    scores = {task: score(design, task, named) for task, named in with_profile(predictions, profile).items()}
    sizes = {
        tuple(name.split("/")): scores["regression"].pop(name) for name in list(scores["regression"]) if is_size(name)
    }
    alpha = interval_alpha(
        design.ratings, bootstrap_weights(design.ratings.text_count, np.random.default_rng(design.seed))
    )
    values, folds = design.ratings.values, design.splits[0].fold_count
    deviations = np.sqrt(mean_of_given((values - mean_of_given(values)) ** 2))
    controversy = text_statistics(design.ratings).controversy
    return ReaderStudy(
        agreement=from_rows(
            {"dimension": name, **estimated(draws), "deviation": deviation}
            for (name, draws), deviation in zip(
                by_dimension(design, alpha), [float(mean_of_given(deviations)), *deviations], strict=True
            )
        ),
        distributions=_distributions(design),
        controversy=pl.DataFrame({"text_id": np.arange(len(controversy)), "controversy": controversy}).drop_nans(),
        scores=from_rows(
            {"task": task, "scenario": name, **row}
            for task in scores
            for name, one in scores[task].items()
            for row in score_rows(design, one)
        ),
        fold_scores=from_rows(
            {
                "task": task,
                "scenario": name,
                "dimension": dimension,
                "repeat": place // folds,
                "fold": place % folds,
                "value": value,
            }
            for task in scores
            for name, one in scores[task].items()
            for dimension, column in by_dimension(design, one.folds)
            for place, value in enumerate(column)
        ),
        gains=from_rows(
            {"task": task, "scenario": name, "over": other, **estimated(named[name].overall - named[other].overall)}
            for task, named in scores.items()
            for name, other in GAINS
            if name in named and other in named
        ),
        tests=stacked(
            pairwise_tests(
                {name: mean_of_given(named[name].folds, axis=1) for name in HEADLINE if name in named}
            ).with_columns(task=pl.lit(task))
            for task, named in scores.items()
        ),
        correlations=from_rows(row for task, named in scores.items() for row in _correlations(task, named, alpha[0])),
        sizes=from_rows(
            {"scenario": name, "rule": rule, "length": int(length), **row}
            for (name, rule, length), one in sizes.items()
            for row in score_rows(design, one)
        ),
        intervals=interval_check(design, profile[LOW], profile[HIGH]),
        audience=audience_check(design, profile[SPREAD]),
        groups=group_biases(design, demographics),
    )


def is_size(name: str) -> bool:
    return name.startswith(("TXT+PEB/", f"{PROFILE}/"))


def validate(design: Design, average: np.ndarray, profile: np.ndarray) -> Validation:
    """On dev texts and dev readers."""
    scores = score(design, "regression", {"AVG": average, PROFILE: profile}, "dev")
    draws = scores[PROFILE].overall
    return Validation(
        "R²", "the average rating", float(draws[0]), float(scores["AVG"].overall[0]), tuple(draws[1:].tolist())
    )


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


def _correlations(task: str, scores: Mapping[str, Score], alpha: np.ndarray) -> Iterator[dict[str, Any]]:
    """Section 7 of the paper: Pearson's r across dimensions."""
    text, peb, both = (scores[name].pooled for name in ("TXT", "PEB", "TXT+PEB"))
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
