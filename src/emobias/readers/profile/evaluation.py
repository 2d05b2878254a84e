"""PROFILE on the study's folds, with the rows that say where its gain comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from emobias.corpus.scales import class_steps
from emobias.encoders.familiarity import Familiarity
from emobias.inference.profile.basis import TextFeatures
from emobias.inference.profile.effects import Histories
from emobias.inference.profile.population import Forecast
from emobias.inference.profile.questions import rank_questions
from emobias.inference.profile.texts import Texts
from emobias.readers.design import Design
from emobias.readers.histories import PAPER_RULES, history_order, size_name
from emobias.readers.inputs import Inputs
from emobias.readers.measures import ERROR, F1, R2, Predictions
from emobias.readers.profile.baselines import baselines
from emobias.readers.profile.fitting import fit_population
from emobias.readers.soft_labels import DISTRIBUTIONS, distribution_sums
from emobias.readers.splits import Fold

PROFILE, NO_HISTORY = "PROFILE", "PROFILE, no history"
# The task of the outputs that aren't predictions of the answer itself, and their names.
FORECAST, LOW, HIGH, SPREAD = "forecast", "low", "high", "spread"


@dataclass(frozen=True)
class Evaluation:
    """All that a worker needs for one fold."""

    design: Design
    fold: Fold
    features: TextFeatures
    familiarity: Familiarity | None
    lengths: Sequence[int] = ()

    @classmethod
    def of(cls, inputs: Inputs, fold: Fold, lengths: Sequence[int] = ()) -> "Evaluation":
        basis = inputs.bases[fold.repeat]
        return cls(inputs.design, fold, basis.features, basis.familiarity, lengths)


class FittedFold:
    """PROFILE fitted on a fold, and asked about its held-out answers."""

    def __init__(self, task: Evaluation) -> None:
        design, fold = task.design, task.fold
        training, self.asked = design.ratings[fold.learned], design.ratings[fold.held_out]
        training = replace(training, texts=design.originals[training.texts])
        if not len(training):  # A few readers did nearly all the rating. This fold can know only the scales' ends.
            ends = np.stack([design.lows, design.lows + design.spans])
            training = replace(training, readers=np.arange(2), texts=np.zeros(2, dtype=int), values=ends)
        taste = bool(np.isin(design.originals[self.asked.texts], training.texts).any())
        self.fit = fit_population(
            training, design.columns, task.features, task.familiarity, design.groups, design.seed, taste
        )
        self.population = self.fit.population
        self.texts = self.population.describe(task.features, self.fit.known[design.originals])
        self.present, self.readers = np.unique(self.asked.readers, return_inverse=True)
        self.theirs = np.isin(design.ratings.readers[fold.past], self.present)
        self.told = design.ratings[np.flatnonzero(fold.past)[self.theirs]]

    def histories(self, rows: np.ndarray | slice = slice(None), known: Texts | None = None) -> Histories:
        """From those of the held-out readers' past answers that `rows` picks."""
        told, texts = self.told[rows], known or self.texts
        readers = np.searchsorted(self.present, told.readers)
        return self.population.histories(readers, texts[told.texts], told.values, len(self.present))

    def forecast(self, histories: Histories) -> Forecast:
        return self.population.forecast(histories, self.readers, self.texts[self.asked.texts])

    def for_anyone(self) -> tuple[Forecast, np.ndarray]:
        """Without a history, and with the spread between readers. It is the same for all the rows of a text."""
        texts, places = np.unique(self.asked.texts, return_inverse=True)
        forecast, spread = self.population.audience(replace(self.histories(slice(0)), count=1), self.texts[texts])
        tables = tuple(table[places] for table in forecast.probabilities)
        return replace(forecast, probabilities=tables), spread[places]


def evaluate_fold(task: Evaluation) -> Predictions:
    design, fold, fitted = task.design, task.fold, FittedFold(task)
    whole, (anyone, spread) = fitted.histories(), fitted.for_anyone()
    forecast = fitted.forecast(whole)
    both = {PROFILE: forecast, NO_HISTORY: anyone}
    expected = {name: one.expected for name, one in both.items()} | baselines(design, fold, fitted.fit, fitted.texts)
    if task.lengths:
        orders = {rule: history_order(design, fold, rule)[fitted.theirs] for rule in PAPER_RULES}
        nothing = fitted.histories(slice(0))
        orders["ask"] = rank_questions(fitted.population, nothing, whole.readers, whole.texts, max(task.lengths))
        for (rule, order), length in product(orders.items(), task.lengths):
            own = fitted.forecast(fitted.histories(order < length)) if (order >= length).any() else forecast
            expected[size_name(PROFILE, rule, length)] = own.expected.astype(np.float32)
    is_vote = design.columns.is_vote
    no_class = is_vote | np.isnan(class_steps(design.dimensions))
    outputs: Predictions = {
        R2: expected,
        ERROR: {name: np.where(is_vote, np.nan, one.median) for name, one in both.items()},
        FORECAST: dict(zip((LOW, HIGH, SPREAD), (*forecast.interval, spread), strict=True)),
        DISTRIBUTIONS: {name: distribution_sums(design, fold, list(one.probabilities)) for name, one in both.items()},
    }
    outputs = {task: {name: one.astype(np.float32) for name, one in named.items()} for task, named in outputs.items()}
    return outputs | {
        F1: {name: np.where(no_class, np.nan, one.likeliest).astype(np.float16) for name, one in both.items()}
    }
