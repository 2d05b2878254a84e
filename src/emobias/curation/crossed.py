"""An answer as its text's consensus, plus its reader's offset, plus noise.

It is fitted by Gaussian belief propagation, which gives for each answer what all the others say of its text. On
votes, the posterior mean is that of a Dirichlet-multinomial whose prior's weight is learned (Bühlmann 1967).
"""

from dataclasses import dataclass

import numpy as np

from emobias.core.grouping import group_sums, ratio
from emobias.corpus.ratings import Ratings

STEPS = 8
# The usual shares of the answers' variance, which decide where texts or readers are too few to show them.
TEXT_SHARE, READER_SHARE = 0.3, 0.15
# The usual share of the texts' variance that a text model leaves.
LEFT_BY_TEXT_MODEL = 0.4
# What those are worth, in texts or readers whose effects are known exactly.
PRIOR_WEIGHT = 6.0


@dataclass(frozen=True)
class Crossed:
    """Arrays have the answers' columns, which share their variances."""

    consensus: np.ndarray
    variance: np.ndarray
    """Of each text's consensus."""
    means: np.ndarray
    """Each text's weighted mean of its answers, less their readers' offsets. No prior is in it."""
    precision: np.ndarray
    """Of those means."""
    by_others: np.ndarray
    """For each answer, its text's consensus without that answer."""
    surprise: np.ndarray
    """For each answer, its squared error as all the others predict it, over the expected one."""
    offsets: np.ndarray
    text_variance: float
    """Around the prior."""
    reader_variance: float
    noise: float
    answer_variance: float
    """Of a typical answer around the consensus, once its reader's offset is allowed for as far as it is known."""


def fit_crossed(answers: Ratings, care: np.ndarray | None = None, prior: np.ndarray | None = None) -> Crossed:
    """`care` is each reader's weight. `prior` is a text model's consensus for each text, from other texts."""
    texts, readers = answers.texts, answers.readers
    weights = np.ones(len(answers)) if care is None else np.maximum(care[readers], 1e-6)
    mean = np.average(answers.values, axis=0, weights=weights)
    total = max(np.average(((answers.values - mean) ** 2).mean(axis=1), weights=weights), 1e-12)
    usual_text, usual_reader = total * TEXT_SHARE * (1 if prior is None else LEFT_BY_TEXT_MODEL), total * READER_SHARE
    prior = np.tile(mean, (answers.text_count, 1)) if prior is None else prior
    left, noise = answers.values - prior[texts], total * (1 - TEXT_SHARE - READER_SHARE)

    of_texts = _Side(texts, answers.text_count, usual_text)
    of_readers = _Side(readers, answers.reader_count, usual_reader)
    for _ in range(STEPS):
        of_texts.update(left - of_readers.by_others, weights / (noise + of_readers.uncertainty))
        of_readers.update(left - of_texts.by_others, weights / (noise + of_texts.uncertainty))
        squares = ((left - of_texts.by_others - of_readers.by_others) ** 2).mean(axis=1)
        expected = noise + of_texts.uncertainty + of_readers.uncertainty
        noise = _variance(squares, expected - noise, noise, noise, weights, 1e-4 * total)
    return Crossed(
        consensus=prior + of_texts.effects,
        variance=1 / (1 / of_texts.variance + of_texts.precision),
        means=prior + ratio(of_texts.sums, of_texts.precision[:, None], empty=0),
        precision=of_texts.precision,
        by_others=prior[texts] + of_texts.by_others,
        surprise=squares / expected,
        offsets=of_readers.effects,
        text_variance=of_texts.variance,
        reader_variance=of_readers.variance,
        noise=noise,
        answer_variance=noise + float(np.average(of_readers.uncertainty, weights=weights)),
    )


class _Side:
    """The effects of the texts, or of the readers."""

    def __init__(self, groups: np.ndarray, count: int, usual_variance: float) -> None:
        self.groups, self.count, self.usual = groups, count, usual_variance
        self.variance = usual_variance
        self.by_others, self.uncertainty = np.zeros((len(groups), 1)), np.full(len(groups), usual_variance)

    def update(self, values: np.ndarray, precision: np.ndarray) -> None:
        weighted = values * precision[:, None]
        self.precision = np.bincount(self.groups, precision, self.count)
        self.sums = group_sums(self.groups, weighted, self.count)
        seen = self.precision > 0
        squares = ((self.sums[seen] / self.precision[seen, None]) ** 2).mean(axis=1)
        self.variance = _variance(squares, 1 / self.precision[seen], self.variance, self.usual, 1.0, self.usual / 100)
        self.uncertainty = 1 / (1 / self.variance + self.precision[self.groups] - precision)
        self.by_others = self.uncertainty[:, None] * (self.sums[self.groups] - weighted)

    @property
    def effects(self) -> np.ndarray:
        return self.sums / (1 / self.variance + self.precision)[:, None]


def _variance(
    squares: np.ndarray, sampling: np.ndarray, so_far: float, usual: float, weights: np.ndarray | float, least: float
) -> float:
    """A step of Fisher scoring, for `squares` whose expectation is the variance plus `sampling`."""
    information = weights * (so_far / (so_far + sampling)) ** 2
    return float(max((information @ (squares - sampling) + PRIOR_WEIGHT * usual) / (information.sum() + PRIOR_WEIGHT), least))
