"""What the average reader makes of a text: predicted from its vector, and corrected by whatever ratings it has.

Ratings here are standardised, so that 0 is a dimension's mean and 1 its standard deviation.
"""

from dataclasses import dataclass, replace

import numpy as np

from emobias.core.grouping import group_totals, ratio
from emobias.corpus.ratings import Ratings
from emobias.inference.profile.texts import TextModel, Texts
from emobias.readers.vectors import standardising

RIDGE_STRENGTHS = np.logspace(-2.5, 2.5, 21)
POSITION_AXES = 32
MIN_VARIANCE = 1e-3


@dataclass(frozen=True)
class Consensus:
    model: TextModel
    unseen: Texts
    """Each text as the model would see it had it been left out of training."""
    corrected: np.ndarray
    """The training ratings, less their readers' offsets."""
    sums: np.ndarray
    counts: np.ndarray
    noise: np.ndarray

    def seen(self) -> Texts:
        return self._updated(self.unseen, self.sums, self.counts)

    def seen_by_others(self, texts: np.ndarray) -> Texts:
        """For each training rating, its text as it would be known without that rating."""
        given = ~np.isnan(self.corrected)
        return self._updated(
            self.unseen[texts], self.sums[texts] - np.nan_to_num(self.corrected), self.counts[texts] - given
        )

    def _updated(self, prior: Texts, sums: np.ndarray, counts: np.ndarray) -> Texts:
        variance = 1 / (1 / prior.variance + counts / self.noise)
        return replace(
            prior, consensus=variance * (prior.consensus / prior.variance + sums / self.noise), variance=variance
        )


def fit_consensus(ratings: Ratings, vectors: np.ndarray) -> Consensus:
    offsets, text_variance, noise = _separate_readers_from_texts(ratings)
    corrected = ratings.values - offsets[ratings.readers]
    sums, counts = group_totals(ratings.texts, corrected, ratings.text_count)
    means = ratio(sums, counts, empty=0)

    rated = counts.any(axis=1)
    centre, scale = standardising(vectors[rated])
    features = (vectors - centre) / scale

    weights, left_out = np.zeros((vectors.shape[1], len(noise))), np.full(means.shape, np.nan)
    variance, axes = text_variance.copy(), np.zeros((vectors.shape[1], 0))
    for group in _dimensions_with_the_same_texts(counts > 0):
        rows = np.flatnonzero(counts[:, group[0]])
        sampling = noise[group] / counts[np.ix_(rows, group)]
        # A mean of few ratings says less, but no mean is surer than the part of a text that its vector misses.
        precision = 1 / (sampling + text_variance[group] / 2).mean(axis=1)
        targets = means[np.ix_(rows, group)]
        weights[:, group], left_out[np.ix_(rows, group)], leading = _ridge(features[rows], targets, precision)
        errors = (targets - left_out[np.ix_(rows, group)]) ** 2 - sampling
        variance[group] = np.maximum(np.average(errors, axis=0, weights=precision**2), text_variance[group] / 10)
        axes = max(axes, leading, key=np.size)

    joined = np.hstack([weights, axes]) / scale[:, None]
    model = TextModel(joined, -centre @ joined, variance)
    predicted = model(vectors)
    unseen = replace(predicted, consensus=np.where(np.isnan(left_out), predicted.consensus, left_out))
    return Consensus(model, unseen, corrected, sums, counts, noise)


def _separate_readers_from_texts(ratings: Ratings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Crossed random effects by mean-field EM, so that a text isn't judged by who happened to rate it."""
    sides = (ratings.texts, ratings.text_count), (ratings.readers, ratings.reader_count)
    given, left = ~np.isnan(ratings.values), np.nan_to_num(ratings.values)
    counts = [group_totals(groups, ratings.values, size)[1] for groups, size in sides]
    effects = [np.zeros(count.shape) for count in counts]
    variances, noise = np.full((2, given.shape[1]), 0.25), np.full(given.shape[1], 0.5)
    for _ in range(8):
        posterior_variance = np.zeros_like(noise)
        for side, (groups, size) in enumerate(sides):
            uncertainty = 1 / (1 / variances[side] + counts[side] / noise)
            updated = uncertainty * (group_totals(groups, left, size)[0] + counts[side] * effects[side]) / noise
            left -= given * (updated - effects[side])[groups]
            effects[side], present = updated, counts[side] > 0
            second_moment = ratio(((updated**2 + uncertainty) * present).sum(axis=0), present.sum(axis=0), empty=0)
            variances[side] = np.maximum(second_moment, MIN_VARIANCE)
            posterior_variance += (counts[side] * uncertainty).sum(axis=0)
        noise = np.maximum(ratio((left**2).sum(axis=0) + posterior_variance, given.sum(axis=0), empty=1), MIN_VARIANCE)
    return effects[1], variances[0], noise


def _dimensions_with_the_same_texts(rated: np.ndarray) -> list[np.ndarray]:
    groups: dict[bytes, list[int]] = {}
    for dimension in np.flatnonzero(rated.any(axis=0)):
        groups.setdefault(rated[:, dimension].tobytes(), []).append(int(dimension))
    return [np.array(group) for group in groups.values()]


def _ridge(
    features: np.ndarray, targets: np.ndarray, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, leave-one-out predictions and leading axes, all from one decomposition."""
    root = np.sqrt(precision / precision.mean())[:, None]
    scaled, wanted = (features * root).astype(np.float32), targets * root
    wide = len(scaled) < scaled.shape[1]
    values, vectors = np.linalg.eigh(scaled @ scaled.T if wide else scaled.T @ scaled)
    kept = values > 1e-5 * values.max()
    values, vectors = values[kept].astype(float), vectors[:, kept]
    other = (scaled.T if wide else scaled) @ vectors / np.sqrt(values)
    left, right = (vectors, other) if wide else (other, vectors)

    projected = left.T @ wanted
    shrinkage = values / (values + RIDGE_STRENGTHS[:, None])
    # The marginal likelihood is steadier than the leave-one-out error when there are only a few dozen texts.
    unexplained = np.maximum((wanted**2).sum(axis=0) - shrinkage @ projected**2, 1e-12)
    cost = len(wanted) * np.log(unexplained) - np.log1p(-shrinkage).sum(axis=1, keepdims=True)
    chosen = shrinkage[(cost + cost.mean(axis=1, keepdims=True)).argmin(axis=0)].T

    fitted, leverage = left @ (chosen * projected), left**2 @ chosen
    left_out = (fitted - leverage * wanted) / (1 - leverage) / root
    return right @ (chosen * projected / np.sqrt(values)[:, None]), left_out, right[:, -POSITION_AXES:]
