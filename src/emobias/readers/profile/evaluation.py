"""PROFILE on the paper's folds, with the rows that say where its gain comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import group_totals, ratio
from emobias.core.parallel import Map, map_on_cores
from emobias.encoders.spec import EncoderSpec
from emobias.readers.folds import Design, Fold
from emobias.readers.histories import PAPER_RULES, history_order, size_name
from emobias.readers.peb import past_statistics
from emobias.readers.profile.consensus import Texts
from emobias.readers.profile.effects import Histories
from emobias.readers.profile.fitting import Fit, fit_population
from emobias.readers.profile.questions import rank_questions
from emobias.readers.scales import class_counts

PROFILE, CONSENSUS, CONSENSUS_PEB = "PROFILE", "CONSENSUS", "CONSENSUS+PEB"
NO_HISTORY, UNKNOWN_HISTORY = "PROFILE, no history", "PROFILE, history texts unknown"
# Outputs that aren't predictions of the rating itself.
CLASSES, LOW, HIGH, SPREAD = EXTRAS = "classes", "low", "high", "spread"


@dataclass(frozen=True)
class Evaluation:
    design: Design
    fold: Fold
    vectors: np.ndarray
    lengths: Sequence[int]
    unknown_history: bool
    spec: EncoderSpec | None = None


def evaluate_profile(
    design: Design,
    vectors: np.ndarray,
    lengths: Sequence[int] = (),
    unknown_history: bool = False,
    map_tasks: Map = map_on_cores,
    spec: EncoderSpec | None = None,
) -> dict[str, np.ndarray]:
    """Predictions for `design.held_out`, by name."""
    tasks = [Evaluation(design, fold, vectors, lengths, unknown_history, spec) for fold in design.folds()]
    folds = list(map_tasks(evaluate_fold, tasks, "Fitting the profile model"))
    return {name: np.concatenate([fold.pop(name) for fold in folds]) for name in list(folds[0])}


def fit_fold(task: Evaluation) -> Fit:
    """Past texts teach the text model too, as rated by train readers."""
    fold, ratings = task.fold, task.design.ratings
    training = replace(ratings, texts=task.design.originals[ratings.texts])[
        fold.train | (fold.past & fold.by_train_reader)
    ]
    if not len(training):  # A few readers did nearly all the rating. This fold can know only the scales' ends.
        ends = np.stack([task.design.lows, task.design.lows + task.design.spans])
        training = replace(training, readers=np.arange(2), texts=np.zeros(2, dtype=int), values=ends)
    return fit_population(training, task.vectors, task.design.dimensions, task.design.seed, task.spec)


def evaluate_fold(task: Evaluation) -> dict[str, np.ndarray]:
    design, fold, fit = task.design, task.fold, fit_fold(task)
    population, asked, past = fit.population, design.ratings[fold.held_out], design.ratings[fold.past]
    texts = population.describe(task.vectors, fit.known[task.design.originals])
    present, readers = np.unique(asked.readers, return_inverse=True)
    theirs = np.isin(past.readers, present)

    def histories_from(rows: np.ndarray, known: Texts = texts) -> Histories:
        told = past[rows & theirs]
        return population.histories(
            np.searchsorted(present, told.readers), known[told.texts], told.values, len(present)
        )

    def expected(histories: Histories) -> np.ndarray:
        return population.forecast(histories, readers, texts[asked.texts]).expected

    whole, nothing = histories_from(theirs), histories_from(~theirs)
    forecast = population.forecast(whole, readers, texts[asked.texts])
    scales, (anyone, spread) = population.scales, population.audience(replace(nothing, count=1), texts[asked.texts])
    outputs = {
        PROFILE: forecast.expected,
        NO_HISTORY: anyone.expected,
        CONSENSUS: _on_scale(design, texts.consensus[asked.texts] * scales.deviations + scales.means),
        CONSENSUS_PEB: _on_scale(design, _consensus_with_peb(task, fit) * scales.deviations + scales.means),
        CLASSES: np.minimum(forecast.likeliest, np.array(class_counts(design.dimensions)) - 1),
        SPREAD: spread,
    }
    outputs[LOW], outputs[HIGH] = forecast.interval
    if task.unknown_history:
        outputs[UNKNOWN_HISTORY] = expected(histories_from(theirs, fit.unseen[task.design.originals]))
    if task.lengths:
        orders = {rule: history_order(design, fold, rule) for rule in PAPER_RULES}
        orders["ask"] = np.zeros(len(past), dtype=int)
        orders["ask"][theirs] = rank_questions(
            population.effects, nothing, whole.readers, whole.texts, max(task.lengths)
        )
        for rule, order in orders.items():
            for length in task.lengths:
                shorter = (order[theirs] >= length).any()
                outputs[size_name(PROFILE, rule, length)] = (
                    expected(histories_from(order < length)) if shorter else outputs[PROFILE]
                )
    return {name: values.astype(np.float32) for name, values in outputs.items()}


def _on_scale(design: Design, ratings: np.ndarray) -> np.ndarray:
    return np.clip(ratings, design.lows, design.lows + design.spans)


def _consensus_with_peb(task: Evaluation, fit: Fit) -> np.ndarray:
    """The paper's additive regression, with PROFILE's text model and training rows in place of its own."""
    fold, ratings = task.fold, task.design.ratings
    learned = fold.train | (fold.past & fold.by_train_reader)
    z_scores = past_statistics(ratings, fold).z_scores(ratings[fold.past])
    sums, counts = group_totals(ratings.readers[fold.past], z_scores, ratings.reader_count)
    of_readers = np.column_stack([np.ones(len(sums)), ratio(sums, counts, empty=0)])
    taught, asked = ratings[learned], ratings[fold.held_out]
    features, past, own = of_readers[taught.readers], fold.past[learned], z_scores[learned[fold.past]]
    # A past rating that is being learned from must not be part of its own PEB.
    who = taught.readers[past]
    features[past, 1:] = ratio(sums[who] - np.nan_to_num(own), counts[who] - ~np.isnan(own), empty=0)
    consensus = fit.unseen.consensus[task.design.originals]
    residuals = fit.population.scales.standardise(taught.values) - consensus[taught.texts]
    missing, gram = np.isnan(residuals), features.T @ features + np.eye(features.shape[1])
    pulls = np.where(missing, 0, residuals).T @ features
    weights = [
        np.linalg.solve(gram - features[rows].T @ features[rows], pull)
        for rows, pull in zip(missing.T, pulls, strict=True)
    ]
    return consensus[asked.texts] + of_readers[asked.readers] @ np.column_stack(weights)
