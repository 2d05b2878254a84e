"""PROFILE on the paper's folds, with the rows that say where its gain comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from emobias.core.grouping import group_totals, ratio
from emobias.encoders.spec import EncoderSpec
from emobias.inference.profile.effects import Histories
from emobias.inference.profile.population import Forecast
from emobias.inference.profile.questions import rank_questions
from emobias.inference.profile.texts import Texts
from emobias.readers.folds import Design, Fold
from emobias.readers.histories import PAPER_RULES, history_order, size_name
from emobias.readers.inputs import Inputs
from emobias.readers.peb import past_statistics
from emobias.readers.profile.fitting import Fit, fit_population
from emobias.readers.scales import class_counts

PROFILE, CONSENSUS, CONSENSUS_PEB = "PROFILE", "CONSENSUS", "CONSENSUS+PEB"
NO_HISTORY = "PROFILE, no history"
# Outputs that aren't predictions of the rating itself.
FORECAST, CLASSES, LOW, HIGH, SPREAD = "forecast", "classes", "low", "high", "spread"


@dataclass(frozen=True)
class Evaluation:
    """All that a worker needs for one fold."""

    design: Design
    fold: Fold
    vectors: np.ndarray
    lengths: Sequence[int] = ()
    spec: EncoderSpec | None = None

    @classmethod
    def of(cls, inputs: Inputs, fold: Fold, lengths: Sequence[int] = ()) -> "Evaluation":
        return cls(inputs.design, fold, inputs.features.vectors, lengths, inputs.features.spec)


class FittedFold:
    """PROFILE fitted on a fold, and asked about its held-out ratings."""

    def __init__(self, task: Evaluation) -> None:
        design, fold = task.design, task.fold
        # Train readers' ratings of past texts are training data too.
        training = design.ratings[fold.train | (fold.past & fold.by_train_reader)]
        training = replace(training, texts=design.originals[training.texts])
        if not len(training):  # A few readers did nearly all the rating. This fold can know only the scales' ends.
            ends = np.stack([design.lows, design.lows + design.spans])
            training = replace(training, readers=np.arange(2), texts=np.zeros(2, dtype=int), values=ends)
        self.fit = fit_population(training, task.vectors, design.dimensions, design.seed, task.spec)
        self.population, self.asked, self.past = (
            self.fit.population,
            design.ratings[fold.held_out],
            design.ratings[fold.past],
        )
        self.texts = self.population.describe(task.vectors, self.fit.known[design.originals])
        self.present, self.readers = np.unique(self.asked.readers, return_inverse=True)
        self.theirs = np.isin(self.past.readers, self.present)

    def histories(self, rows: np.ndarray | bool = True, known: Texts | None = None) -> Histories:
        """From those of the held-out readers' past ratings that `rows` marks."""
        told, texts = self.past[self.theirs & rows], known or self.texts
        readers = np.searchsorted(self.present, told.readers)
        return self.population.histories(readers, texts[told.texts], told.values, len(self.present))

    def forecast(self, histories: Histories) -> Forecast:
        return self.population.forecast(histories, self.readers, self.texts[self.asked.texts])


def evaluate_fold(task: Evaluation) -> dict[str, np.ndarray]:
    design, fitted = task.design, FittedFold(task)
    population, texts, theirs = fitted.population, fitted.texts[fitted.asked.texts], fitted.theirs
    whole, nothing = fitted.histories(), fitted.histories(False)
    forecast, scales = fitted.forecast(whole), population.scales
    anyone, spread = population.audience(replace(nothing, count=1), texts)
    outputs = {
        PROFILE: forecast.expected,
        NO_HISTORY: anyone.expected,
        CONSENSUS: _on_scale(design, texts.consensus * scales.deviations + scales.means),
        CONSENSUS_PEB: _on_scale(design, _consensus_with_peb(task, fitted.fit) * scales.deviations + scales.means),
        CLASSES: np.minimum(forecast.likeliest, np.array(class_counts(design.dimensions)) - 1),
        SPREAD: spread,
    }
    outputs[LOW], outputs[HIGH] = forecast.interval
    if task.lengths:
        orders = {rule: history_order(design, task.fold, rule) for rule in PAPER_RULES}
        orders["ask"] = np.zeros(len(theirs), dtype=int)
        orders["ask"][theirs] = rank_questions(
            population.effects, nothing, whole.readers, whole.texts, max(task.lengths)
        )
        for (rule, order), length in product(orders.items(), task.lengths):
            shorter = (order[theirs] >= length).any()
            own = fitted.forecast(fitted.histories(order < length)) if shorter else forecast
            outputs[size_name(PROFILE, rule, length)] = own.expected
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
    training, asked = ratings[learned], ratings[fold.held_out]
    features, past, own = of_readers[training.readers], fold.past[learned], z_scores[learned[fold.past]]
    # A past rating that is being learned from must not be part of its own PEB.
    who = training.readers[past]
    features[past, 1:] = ratio(sums[who] - np.nan_to_num(own), counts[who] - ~np.isnan(own), empty=0)
    consensus = fit.unseen.consensus[task.design.originals]
    residuals = fit.population.scales.standardise(training.values) - consensus[training.texts]
    missing, gram = np.isnan(residuals), features.T @ features + np.eye(features.shape[1])
    pulls = np.where(missing, 0, residuals).T @ features
    weights = [
        np.linalg.solve(gram - features[rows].T @ features[rows], pull)
        for rows, pull in zip(missing.T, pulls, strict=True)
    ]
    return consensus[asked.texts] + of_readers[asked.readers] @ np.column_stack(weights)
