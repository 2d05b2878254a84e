"""The probe's linear head."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition, standard_deviations

# Times the vector's width, which is the mean squared length of a standardised vector.
STRENGTHS = (0.3, 1.2, 5.0)
# Least-squares scores lie within about ±1. This brings them near log-odds, which is where calibration starts.
TO_LOG_ODDS = 5
RARE = 0.01
# In standard errors.
CLEAR_LEAD = 2.5


def ridge_outcomes(
    vectors: np.ndarray, emphasis: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]
) -> list[Outcome]:
    """The partitions of one rotation."""
    pool, outcomes = np.unique(np.concatenate([partition.train for partition in partitions])), []
    # Centred first: float32 would lose a small spread beside a large mean.
    centred = vectors - vectors[pool].mean(axis=0)
    shared = _gram(centred[pool]) if len(pool) > vectors.shape[1] and partitions[0].weights is None else None
    for partition in partitions:
        train, validation = partition.train, partition.validation
        # Holding out a topic is a subtraction from one Gram matrix.
        gram = None if shared is None else shared - _gram(centred[np.setdiff1d(pool, train)])
        heads = fit_ridges(centred[train], emphasis, dataset.targets[train], partition.weights, STRENGTHS, gram)
        best = _best_strength([centred[validation] @ weights for weights, _ in heads], dataset.targets[validation])
        outcomes.append(Outcome(centred[partition.scored] @ heads[best][0] + heads[best][1], STRENGTHS[best]))
    return outcomes


def fit_ridges(
    vectors: np.ndarray,
    emphasis: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray | None,
    strengths: Sequence[float],
    gram: np.ndarray | None = None,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each strength, weights and intercepts over the vectors as given, with the standardising folded in.

    `emphasis` is each feature's standard deviation after that.
    """
    count, width = vectors.shape
    weights = np.ones(count, np.float32) if weights is None else weights.astype(np.float32)
    mean, base_rates = weights @ vectors / count, weights @ targets / count
    scaled, wanted = vectors - mean, (targets - base_rates) * np.sqrt(weights)[:, None]
    scale = standard_deviations(scaled) / emphasis
    scaled *= np.sqrt(weights)[:, None] / scale
    dual = gram is None and count < width
    if gram is None:
        system = _gram(scaled.T if dual else scaled)
    else:
        # Of a feature that is constant without the held-out topic, the subtraction leaves only rounding.
        varying = (vectors != vectors[0]).any(axis=0) / scale
        system = (gram - count * np.outer(mean, mean)) * np.outer(varying, varying)
    right, heads = wanted if dual else scaled.T @ wanted, []
    # Least squares shrinks a class's scores with its share, so one that a held-out topic took away could never win.
    # Undoing all of that is linear discriminant analysis; half of it did best on validation data.
    gains = TO_LOG_ODDS * np.sqrt((base_rates.mean() + RARE) / (base_rates + RARE))
    for strength in strengths:
        penalised = system.copy()
        penalised[np.diag_indices(len(system))] += strength * width
        solution = cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), right, check_finite=False)
        head = (scaled.T @ solution if dual else solution) / scale[:, None]
        heads.append((gains * head, gains * (base_rates - mean @ head)))
    return heads


def _best_strength(scores: Sequence[np.ndarray], truth: np.ndarray) -> int:
    """The weakest, unless a stronger one is clearly ahead: a free choice on few texts loses to a fixed one."""
    if len(truth) < 2:
        return 0
    # A correlation, not an error: calibration will rescale the scores, so their size mustn't count.
    centred = np.stack(scores) - np.mean(scores, axis=1, keepdims=True)
    units = centred / (np.linalg.norm(centred, axis=(1, 2), keepdims=True) + 1e-12)
    gains = ((units - units[0]) * (truth - truth.mean(axis=0))).sum(axis=2)
    return int(np.argmax(gains.sum(axis=1) - CLEAR_LEAD * np.sqrt(len(truth)) * gains.std(axis=1)))


def _gram(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows
