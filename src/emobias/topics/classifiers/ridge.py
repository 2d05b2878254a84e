"""The probe's linear head."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from emobias.topics.classifiers.lessons import Course, Lesson, Outcome

# Times the vector's width, which is the mean squared length of a standardised vector.
STRENGTHS = (0.1, 0.3, 1.0, 3.0)
# Least-squares scores lie within about ±1. This brings them near log-odds, which is where calibration starts.
TO_LOG_ODDS = 5


def ridge_outcomes(vectors: np.ndarray, course: Course, lessons: Sequence[Lesson]) -> Iterator[Outcome]:
    for _, same_rotation in groupby(lessons, key=lambda lesson: lesson.rotation):
        group = list(same_rotation)
        pool = np.unique(np.concatenate([lesson.train for lesson in group]))
        # Centred first: float32 would lose a small spread beside a large mean.
        centred = vectors - vectors[pool].mean(axis=0)
        shared = _gram(centred[pool]) if len(pool) > vectors.shape[1] and group[0].weights is None else None
        for lesson in group:
            # Holding out a topic is a subtraction from one Gram matrix.
            gram = None if shared is None else shared - _gram(centred[np.setdiff1d(pool, lesson.train)])
            heads = fit_ridges(centred[lesson.train], course.targets[lesson.train], lesson.weights, STRENGTHS, gram)
            validation, truth = centred[lesson.validation], course.targets[lesson.validation]
            best = int(np.argmax([_agreement(validation @ weights, truth) for weights, _ in heads]))
            yield Outcome(centred[lesson.scored] @ heads[best][0] + heads[best][1], STRENGTHS[best])


def fit_ridges(
    vectors: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray | None,
    strengths: Sequence[float],
    gram: np.ndarray | None = None,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each strength, weights and intercepts over the vectors as given, with the standardising folded in."""
    count, width = vectors.shape
    weights = np.ones(count, np.float32) if weights is None else weights.astype(np.float32)
    mean, base_rates = weights @ vectors / count, weights @ targets / count
    scaled, wanted = vectors - mean, (targets - base_rates) * np.sqrt(weights)[:, None]
    scale = standard_deviations(scaled)
    scaled *= np.sqrt(weights)[:, None] / scale
    dual = gram is None and count < width
    if gram is None:
        system = _gram(scaled.T if dual else scaled)
    else:
        system = (gram - count * np.outer(mean, mean)) / np.outer(scale, scale)
    right, heads = wanted if dual else scaled.T @ wanted, []
    for strength in strengths:
        penalised = system.copy()
        penalised[np.diag_indices(len(system))] += strength * width
        solution = cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), right, check_finite=False)
        head = (scaled.T @ solution if dual else solution) / scale[:, None]
        heads.append((TO_LOG_ODDS * head, TO_LOG_ODDS * (base_rates - mean @ head)))
    return heads


def standard_deviations(centred: np.ndarray) -> np.ndarray:
    """With a floor, so that a feature that is constant in training can't dominate elsewhere."""
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    return np.maximum(spread, 0.01 * spread.mean() + 1e-6)


def _agreement(scores: np.ndarray, truth: np.ndarray) -> float:
    """A correlation, not an error: calibration will rescale the scores, so their size mustn't count."""
    centred = scores - scores.sum(axis=0) / max(len(scores), 1)
    return float((centred * truth).sum() / (np.linalg.norm(centred) + 1e-12))


def _gram(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows
