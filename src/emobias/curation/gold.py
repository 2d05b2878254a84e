"""Each text's rating or label, with its uncertainty, and what one more reader would add to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from emobias.core.grouping import ratio
from emobias.corpus.schema import Dimension, Layer
from emobias.curation.choices import Choice
from emobias.curation.crossed import Crossed
from emobias.curation.outcomes import shares_of
from emobias.curation.weighing import Fitted

INTERVAL_MASS = 0.8
# A linear estimate of a share may reach 0, so this much of the corpus's own shares is mixed in.
SMOOTHING = 0.02
# The weight of a class's probability beside its share of the votes.
TIE_BREAK = 0.1
# What a text's place on the scale says of how it divides readers is worth this many of its own ratings.
SPREAD_WEIGHT = 8


@dataclass(frozen=True)
class RatingGold:
    """By text, with NaN for one that has no rating."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    gain: np.ndarray
    """The squared error that one more reader would take away."""


@dataclass(frozen=True)
class LabelGold:
    """Texts × classes."""

    chosen: np.ndarray
    probabilities: np.ndarray
    """That one more careful reader gives the text this class."""
    votes: np.ndarray
    gain: np.ndarray
    """By text: the agreement with such a reader that one more vote would add."""


def rating_gold(scale: Dimension, fitted: Fitted) -> RatingGold:
    choice, fit = fitted.choice, fitted.fit
    if fit is None or not (choice.is_shared or fitted.has_text_model):
        value, variance, gain = ratio(choice.sums[:, 0], choice.counts), np.nan, np.zeros(len(choice.counts))
    else:
        value, spread = np.where(choice.counts, fit.consensus[:, 0], np.nan), _spread(scale, choice, fit)
        variance, gain = spread * fit.variance, spread * fit.variance**2 / (fit.variance + fit.noise)
    reach = ndtri((1 + INTERVAL_MASS) / 2) * np.sqrt(variance)
    value, low, high = np.clip([value, value - reach, value + reach], scale.low, scale.high)
    return RatingGold(value, low, high, gain)


def _spread(scale: Dimension, choice: Choice, fit: Crossed) -> np.ndarray:
    """Each text's variances as a multiple of the usual ones. Near an end of the scale there is less room to differ."""

    def room(consensus: np.ndarray) -> np.ndarray:
        place = np.clip((consensus[:, 0] - scale.low) / (scale.high - scale.low), 0, 1)
        return np.asarray(place * (1 - place))

    rooms, surprise = room(fit.by_others), np.minimum(fit.surprise, 12)
    centred = rooms - rooms.mean()
    slope = np.clip(centred @ surprise / (centred @ centred + 0.05), 0, 1 / max(rooms.mean(), 1e-6))
    expected = np.maximum(1 + slope * (room(fit.consensus) - rooms.mean()), 0.25)
    seen, pairs = (
        ratio(np.bincount(choice.answers.texts, surprise, len(expected)), choice.counts, 1),
        np.maximum(choice.counts - 1, 0),
    )
    return np.asarray((SPREAD_WEIGHT * expected + pairs * seen) / (SPREAD_WEIGHT + pairs))


def label_gold(layer: Layer, fitted: Sequence[Fitted]) -> LabelGold:
    each = [choice_gold(one) for one in fitted]
    if not layer.multi_label:
        return each[0]
    chosen, probabilities, votes = (
        np.column_stack([getattr(one, part)[:, 1] for one in each]) for part in ("chosen", "probabilities", "votes")
    )
    return LabelGold(chosen, probabilities, votes, np.sum([one.gain for one in each], axis=0))


def choice_gold(fitted: Fitted) -> LabelGold:
    choice, fit, votes = fitted.choice, fitted.fit, fitted.choice.sums
    if fit is None:
        return LabelGold(votes > 0, ratio(votes, choice.counts[:, None]), votes, np.zeros(len(votes)))
    shares = np.maximum(fit.consensus, 0) + SMOOTHING * shares_of(choice)
    shares /= shares.sum(axis=1, keepdims=True)
    # The corpus's base rates alone mustn't overrule the readers, or rare classes would lose their texts.
    if not fitted.has_text_model:
        scores = np.where(votes > 0, fit.means + TIE_BREAK * shares, -np.inf)
    elif not choice.is_shared:
        scores = fit.consensus - (fit.variance / fit.text_variance)[:, None] * shares_of(choice)
    else:
        scores = shares
    chosen = (scores.argmax(axis=1)[:, None] == np.arange(votes.shape[1])) & (choice.counts > 0)[:, None]
    shown = np.where(choice.counts[:, None], shares, np.nan)
    return LabelGold(chosen, shown, votes, _knowledge_gradient(shares, fit.noise / fit.variance))


def _knowledge_gradient(shares: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The expected rise of the largest share after one more vote (Frazier et al. 2008). `worth` is in votes."""
    second, first = np.sort(shares, axis=1)[:, -2:].T
    margin = first - second
    step = np.sqrt(first + second - margin**2) / (worth + 1)
    distance = np.minimum(margin / step, 30)
    return np.asarray(step * (np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi) - distance * ndtr(-distance)))
