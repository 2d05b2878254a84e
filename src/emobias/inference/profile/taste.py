"""Taste: readers who liked the same texts go on to like the same texts, whatever the texts' vectors show.

A known text has loadings on a few factors, and a history says where its reader stands on them (probabilistic PCA).
"""

import numpy as np

from emobias.core.grouping import group_sums


def reader_factors(readers: np.ndarray, loadings: np.ndarray, residuals: np.ndarray, count: int) -> np.ndarray:
    """Readers × factors. `loadings` are rows × columns × factors, and like `residuals` in units of the noise."""
    precision = group_sums(readers, np.einsum("rcf,rcg->rfg", loadings, loadings), count) + np.eye(loadings.shape[2])
    pull = group_sums(readers, np.einsum("rcf,rc->rf", loadings, residuals), count)
    return np.linalg.solve(precision, pull[..., None])[..., 0]


def moved(probabilities: np.ndarray, points: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Each row's distribution, tilted so that its mean moves by about `shift`."""
    variance = probabilities @ points**2 - (probabilities @ points) ** 2
    # A narrow distribution can't move far without a tilt that would turn it over.
    tilt = np.clip(shift / np.maximum(variance, 0.1), *np.array([-4, 4]) / max(np.ptp(points), 1e-9))
    tilted = probabilities * np.exp(tilt[:, None] * (points - points.mean()))
    return tilted / tilted.sum(axis=1, keepdims=True)
