"""What the average reader makes of a text: predicted from its features, and corrected by whatever answers it has.

Answers here are standardised, so that 0 is a column's mean and 1 its standard deviation.
"""

from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import group_totals, ratio
from emobias.corpus.ratings import Ratings
from emobias.inference.profile.basis import TextFeatures
from emobias.inference.profile.texts import TextModel, Texts
from emobias.text_model.ridge import fit_ridge

POSITION_AXES = 32
MIN_VARIANCE = 1e-3


@dataclass(frozen=True)
class CrossedEffects:
    offsets: np.ndarray
    """Readers × columns."""
    text_variance: np.ndarray
    reader_variance: np.ndarray
    noise: np.ndarray


@dataclass(frozen=True)
class Consensus:
    model: TextModel
    unseen: Texts
    """Each text as the model would see it had it been left out of training."""
    sums: np.ndarray
    """Of each text's answers, less their readers' offsets."""
    counts: np.ndarray
    crossed: CrossedEffects

    def seen(self) -> Texts:
        return self._updated(self.unseen, self.sums, self.counts)

    def seen_by_others(self, training: Ratings) -> Texts:
        """For each of some training answers, its text as it would be known without that answer."""
        own, texts = training.values - self.crossed.offsets[training.readers], training.texts
        return self._updated(
            self.unseen[texts], self.sums[texts] - np.nan_to_num(own), self.counts[texts] - ~np.isnan(own)
        )

    def _updated(self, prior: Texts, sums: np.ndarray, counts: np.ndarray) -> Texts:
        variance = 1 / (1 / prior.variance + counts / self.crossed.noise)
        consensus = variance * (prior.consensus / prior.variance + sums / self.crossed.noise)
        return replace(prior, consensus=consensus, variance=variance)


def fit_consensus(
    ratings: Ratings, features: TextFeatures, groups: np.ndarray, random: np.random.Generator
) -> Consensus:
    # A column at a time, since a large study's answers are hundreds of megabytes.
    each = [_crossed_effects(replace(ratings, values=column.copy())) for column in ratings.values.T]
    offsets, sums, counts, *variances = (np.stack(own, axis=-1) for own in zip(*each, strict=True))
    crossed, rated = CrossedEffects(offsets, *variances), np.flatnonzero(counts.any(axis=1))

    means, sampling = ratio(sums, counts, empty=0)[rated], ratio(crossed.noise, counts[rated], empty=0)
    # A mean of few answers says less, but no mean is surer than the part of a text that its features miss.
    precision = (counts[rated] > 0) / (sampling + crossed.text_variance / 2)
    ridge = fit_ridge(features.dense[rated], features.ngrams[rated], means, precision, groups[rated], random)
    errors = (precision**2 * ((means - ridge.out_of_fold) ** 2 - sampling)).sum(axis=0)
    variance = np.maximum(ratio(errors, (precision**2).sum(axis=0), empty=1), crossed.text_variance / 10)

    weights = np.hstack([ridge.weights, np.eye(len(ridge.weights), min(POSITION_AXES, len(ridge.weights)), dtype="f")])
    model = TextModel(weights, np.zeros(weights.shape[1]), variance, ridge.ngram_weights)
    unseen = model(features)
    unseen.consensus[rated] = ridge.out_of_fold
    return Consensus(model, unseen, sums, counts, crossed)


def _crossed_effects(ratings: Ratings) -> tuple[np.ndarray, ...]:
    """Crossed random effects of one column by mean-field EM, so that a text isn't judged by who happened to read it.

    Gives the readers' offsets, each text's sum without them and its count, and the variances of `CrossedEffects`.
    """
    ratings = ratings[~np.isnan(ratings.values)]
    sides, left = ((ratings.texts, ratings.text_count), (ratings.readers, ratings.reader_count)), ratings.values.copy()
    counts = [np.bincount(groups, minlength=size) for groups, size in sides]
    effects, variances, noise = [np.zeros(size) for _, size in sides], np.full(2, 0.25), np.array(0.5)
    for _ in range(8 * bool(len(ratings))):
        unexplained = 0
        for side, (groups, size) in enumerate(sides):
            uncertainty = 1 / (1 / variances[side] + counts[side] / noise)
            updated = uncertainty * (np.bincount(groups, left, size) + counts[side] * effects[side]) / noise
            left -= (updated - effects[side])[groups]
            effects[side] = updated
            variances[side] = max((updated**2 + uncertainty)[counts[side] > 0].mean(), MIN_VARIANCE)
            unexplained += counts[side] @ uncertainty
        noise = np.maximum((left @ left + unexplained) / len(left), MIN_VARIANCE)
    sums = group_totals(ratings.texts, ratings.values - effects[1][ratings.readers], ratings.text_count)[0]
    return effects[1], sums, counts[0], variances[0], variances[1], noise
