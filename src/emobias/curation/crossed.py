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
# A text model usually leaves this share, or this much for each part that it explains if that is more.
LEFT_SHARE, LEFT_FOR_EXPLAINED = 0.12, 1.2
# What the usual shares are worth, in texts or readers whose effects are known exactly.
PRIOR_WEIGHT = 6.0
SMALLEST_SHARE = 1e-3
# What a reader's texts share is counted this many times over, which leaves nearly all of it to the texts.
WIDENING = 10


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
    noise: float
    """Of an answer around the consensus, once its reader's offset is allowed for as far as it is known."""


def fit_crossed(answers: Ratings, care: np.ndarray | None, prior: np.ndarray | None) -> Crossed:
    """`care` is each reader's weight. `prior` is a text model's consensus for each text, from other texts."""
    weights = np.ones(len(answers)) if care is None else np.maximum(care[answers.readers], 1e-6)
    # Each text counts once, since those that were sent back for more readers aren't typical.
    mean = np.average(answers.values, axis=0, weights=weights / np.bincount(answers.texts)[answers.texts])
    total = max(np.average(_squares(answers.values - mean), weights=weights), 1e-12)
    usual, least = total * TEXT_SHARE, total * SMALLEST_SHARE
    # With neither a text model nor shared texts, a reader's offset can't be told from the texts that they were given.
    is_confounded = prior is None and np.bincount(answers.texts).max() == 1
    if prior is None:
        prior = np.tile(mean, (answers.text_count, 1))
    else:
        usual = max(total * LEFT_SHARE, LEFT_FOR_EXPLAINED * prior[answers.texts].var(axis=0).mean())
    left = answers.values - prior[answers.texts]
    reader_variance, sorting = (least, 0) if is_confounded else _reader_variances(answers, left, weights, total)
    text_variance, noise = usual, max(np.average(_squares(left), weights=weights) - usual - reader_variance, total / 10)

    offsets, offset_variance = np.zeros_like(left), np.full(len(left), reader_variance)
    for _ in range(STEPS):
        of_texts = _Pooled(answers.texts, answers.text_count, left - offsets, weights / (noise + offset_variance))
        seen = of_texts.precision > 0
        squares = _squares(of_texts.means[seen])
        text_variance = max(_variance(squares, 1 / of_texts.precision[seen], text_variance, usual), least)
        effects, effect_variance = of_texts.without_each(text_variance + sorting)
        of_readers = _Pooled(answers.readers, answers.reader_count, left - effects, 1 / (noise + effect_variance))
        updated, offset_variance = of_readers.without_each(reader_variance)
        offsets = (offsets + updated) / 2  # Undamped, two readers of the same texts would swap places at each step.
        if sorting:
            effects, effect_variance = of_texts.without_each(text_variance)
        squares, unknown = _squares(left - effects - offsets), effect_variance + offset_variance
        noise = max(_variance(squares, unknown, noise, noise, weights), least)
    return Crossed(
        consensus=prior + of_texts.effects(text_variance),
        variance=1 / (1 / text_variance + of_texts.precision),
        means=prior + of_texts.means,
        precision=of_texts.precision,
        by_others=prior[answers.texts] + effects,
        surprise=squares / (noise + unknown),
        offsets=of_readers.effects(reader_variance),
        text_variance=text_variance,
        noise=noise + float(np.average(offset_variance, weights=weights)),
    )


class _Pooled:
    """Rows pooled by text or by reader. A `variance` is that of the prior of each one's effect."""

    def __init__(self, groups: np.ndarray, count: int, values: np.ndarray, precision: np.ndarray) -> None:
        self._groups, self._weighted, self._precision = groups, values * precision[:, None], precision
        self.sums, self.precision = group_sums(groups, self._weighted, count), np.bincount(groups, precision, count)

    @property
    def means(self) -> np.ndarray:
        return ratio(self.sums, self.precision[:, None], empty=0)

    def effects(self, variance: float) -> np.ndarray:
        return self.sums / (1 / variance + self.precision)[:, None]

    def without_each(self, variance: float) -> tuple[np.ndarray, np.ndarray]:
        """For each row, its group's effect as the group's other rows give it, and the variance of that."""
        left = 1 / (1 / variance + np.maximum(self.precision[self._groups] - self._precision, 0))
        return left[:, None] * (self.sums[self._groups] - self._weighted), left


def _reader_variances(answers: Ratings, left: np.ndarray, weights: np.ndarray, total: float) -> tuple[float, float]:
    """The variance of readers' offsets, and how much to widen the texts' prior when those are estimated.

    Two answers of one reader covary through the offset, and also if the reader was given texts of one kind. Only the
    second shows in what other readers said of them. Without the wider prior it would be taken for an offset.
    """
    readers, texts = answers.readers, answers.texts
    counts, company = np.bincount(readers), np.bincount(texts)[texts] - 1
    others = ratio(group_sums(texts, left, answers.text_count)[texts] - left, company[:, None], empty=0)
    rest = ratio(group_sums(readers, left, len(counts))[readers] - left, counts[readers, None] - 1, empty=0)
    shared = np.bincount(readers, company > 0)
    own, through_texts = (np.bincount(readers, (one * rest).mean(axis=1)) for one in (left, others))

    sorting, error, compared = 0.0, 0.0, (counts > 1) & (shared > 0)
    if compared.sum() > 1:
        each = through_texts[compared] / shared[compared]
        sorting, error = each.mean(), each.std(ddof=1) / np.sqrt(len(each))
    several, usual = counts > 1, total * READER_SHARE
    sampling, care = total / (counts[several] - 1), np.bincount(readers, weights)[several] / counts[several]
    variance = _variance(
        own[several] / counts[several] - sorting * (sorting > error) + sampling, sampling, usual, usual, care
    )
    # A few readers can't rule it out, and widening in vain costs far less than taking texts for offsets.
    at_most = max(sorting, 0) + error + total * (compared.sum() > 1) / max(compared.sum(), 1) ** 2
    return max(variance, total * SMALLEST_SHARE), float(WIDENING * at_most * (counts[readers].mean() - 1))


def _squares(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("rc,rc->r", values, values) / values.shape[1])


def _variance(
    squares: np.ndarray, sampling: np.ndarray, so_far: float, usual: float, weights: np.ndarray | float = 1.0
) -> float:
    """A step of Fisher scoring, for `squares` whose expectation is the variance plus `sampling`."""
    information = weights * (so_far / (so_far + sampling)) ** 2
    return float((information @ (squares - sampling) + PRIOR_WEIGHT * usual) / (information.sum() + PRIOR_WEIGHT))
