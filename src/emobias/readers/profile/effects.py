"""Fitting the Gaussian that readers' offsets and slopes are drawn from."""

import numpy as np

from emobias.core.grouping import group_sums, ratio
from emobias.inference.profile.effects import Histories, ReaderEffects
from emobias.readers.profile.consensus import MIN_VARIANCE

EM_STEPS = 8
# With few readers, covariances across dimensions are pulled towards none, as if by this many more readers.
PRIOR_READERS = 10


def fit_effects(histories: Histories) -> ReaderEffects:
    """EM, from a start that the moments give, since EM alone crawls when most readers rated one text."""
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
        return ReaderEffects(_positive(covariance, MIN_VARIANCE), noise, whole / np.outer(spread, spread))

    loadings = np.hstack([given, given * histories.texts.consensus])
    for _ in range(EM_STEPS):
        profiles = effects().condition(histories)
        second_moment = profiles.mean.T @ profiles.mean + profiles.covariance.sum(axis=0)
        prior = PRIOR_READERS * np.diag(np.diag(covariance))
        covariance = (second_moment + prior) / (histories.count + PRIOR_READERS)
        left = given * (residuals - profiles.shift(histories.readers, histories.texts))
        posterior = np.einsum("nij,ni,nj->ij", profiles.covariance[histories.readers], loadings, loadings)
        scatter = ratio(left.T @ left + posterior.reshape(2, len(offsets), 2, -1).sum(axis=(0, 2)), together, empty=0)
    return effects()


def _positive(matrix: np.ndarray, floor: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, floor)) @ vectors.T
