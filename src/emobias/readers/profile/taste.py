"""Fitting the texts' loadings on readers' tastes."""

import numpy as np
from scipy import sparse

FACTORS, STEPS = 12, 12
# With fewer, loadings would be noise, and near to giving away single answers.
MIN_READERS = 20


def fit_loadings(
    readers: np.ndarray, texts: np.ndarray, residuals: np.ndarray, text_count: int, random: np.random.Generator
) -> np.ndarray:
    """Texts × columns × factors, from residuals in units of the noise, with NaN where there is no answer.

    By variational Bayes with a learned prior variance for each factor (Bishop 1999), so that a factor which the
    answers don't bear out shrinks to nothing.
    """
    rows, columns = np.nonzero(~np.isnan(residuals))
    cells, width = texts[rows] * residuals.shape[1] + columns, residuals.shape[1]
    enough = np.bincount(cells, minlength=text_count * width) >= MIN_READERS
    if enough.sum() < FACTORS * width:
        return np.zeros((text_count, width, 0), np.float32)
    rows, columns, cells = (one[enough[cells]] for one in (rows, columns, cells))
    places = (np.cumsum(enough) - 1)[cells], readers[rows]
    answers, given = (sparse.csr_array((one, places)) for one in (residuals[rows, columns], np.ones(len(rows))))

    loadings, variance = random.normal(0, 0.1, (given.shape[0], FACTORS)), np.full(FACTORS, 0.05)
    moments = loadings[:, :, None] * loadings[:, None]
    for _ in range(STEPS):
        factors, of_readers = _posterior(answers.T, given.T, loadings, moments, np.ones(FACTORS))
        # Rescaling the factors to their prior (parameter expansion) saves most of EM's steps.
        root = np.linalg.inv(np.linalg.cholesky(of_readers[np.unique(places[1])].mean(axis=0))).T
        loadings, moments = _posterior(answers, given, factors @ root, root.T @ of_readers @ root, variance)
        variance, turn = np.linalg.eigh(moments.mean(axis=0))
        loadings, moments = loadings @ turn, turn.T @ moments @ turn
    table = np.zeros((text_count * width, FACTORS), np.float32)
    table[enough] = loadings
    return table.reshape(text_count, width, FACTORS)


def _posterior(
    answers: sparse.sparray, given: sparse.sparray, means: np.ndarray, moments: np.ndarray, prior_variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Means and second moments for each row of `answers`, from those of its columns."""
    precision = (given @ moments.reshape(len(moments), -1)).reshape(-1, FACTORS, FACTORS) + np.diag(1 / prior_variance)
    covariance = np.linalg.inv(precision)
    own = np.einsum("rfg,rg->rf", covariance, answers @ means)
    return own, covariance + own[:, :, None] * own[:, None]
