"""Fitting the Gaussian that readers' offsets and slopes are drawn from."""

import numpy as np
from scipy.linalg import block_diag

from emobias.core.grouping import group_sums, ratio
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.readers.profile.consensus import MIN_VARIANCE

EM_STEPS = 8
# Few readers can't show how offsets and slopes vary together, so this many typical ones are added. Their offsets are
# correlated as single answers are, and a reader who is steep on one dimension tends to be so on all.
PRIOR_READERS = 15
OFFSET_VARIANCE, SLOPE_VARIANCE, SLOPE_CORRELATION = 0.15, 0.2, 0.5
# A reader who uses a rare class is far noisier on it than the average reader, who never does.
RARE_NOISE = 0.4


def fit_effects(histories: Histories, variances: np.ndarray) -> ReaderEffects:
    """EM, from a start that the moments give, since EM alone crawls when most readers rated one text.

    `variances` are those of the standardised columns.
    """
    given = (~np.isnan(histories.values)).astype(float)
    residuals = np.nan_to_num(histories.values - histories.texts.consensus)
    sums, counts = (group_sums(histories.readers, table, histories.count) for table in (residuals, given))
    together = given.T @ given
    offsets = _positive(ratio(sums.T @ sums - residuals.T @ residuals, counts.T @ counts - together, empty=0), 0.02)
    covariance = np.kron(np.diag([1.0, 0.0]), offsets) + np.kron(np.diag([0.0, 0.1]), np.eye(len(offsets)))
    scatter = ratio(residuals.T @ residuals, together, empty=0) - offsets
    text_variance = ratio((given * histories.texts.variance).sum(axis=0), given.sum(axis=0), empty=0)

    def effects() -> ReaderEffects:
        whole = _positive(scatter, 0.05)
        spread = np.sqrt(np.diag(whole))
        noise = np.maximum(np.diag(whole) - text_variance, np.diag(whole) / 4)
        noise = np.maximum(noise, RARE_NOISE * (1 - variances))
        return ReaderEffects(_positive(covariance, MIN_VARIANCE), noise, whole / np.outer(spread, spread))

    slopes = SLOPE_CORRELATION + (1 - SLOPE_CORRELATION) * np.eye(len(offsets))
    loadings = np.hstack([given, given * histories.texts.consensus])
    for _ in range(EM_STEPS):
        profiles = (so_far := effects()).condition(histories)
        second_moment = profiles.mean.T @ profiles.mean + profiles.covariance.sum(axis=0)
        typical = block_diag(OFFSET_VARIANCE * so_far.noise_correlation, SLOPE_VARIANCE * slopes)
        covariance = (second_moment + PRIOR_READERS * typical) / (histories.count + PRIOR_READERS)
        left = given * (residuals - profiles.shift(histories.readers, histories.texts))
        posterior = np.einsum("nij,ni,nj->ij", profiles.covariance[histories.readers], loadings, loadings)
        scatter = ratio(left.T @ left + posterior.reshape(2, len(offsets), 2, -1).sum(axis=(0, 2)), together, empty=0)
    return effects()


def _positive(matrix: np.ndarray, floor: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, floor)) @ vectors.T
