"""One ridge over the dense features and the n-grams, for every column of answers, with its out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from emobias.text_model.basis import detail_for

STRENGTHS = np.logspace(-2, 2.5, 28)
# The centre of a log-normal prior with a standard deviation of 1, at full detail.
USUAL_STRENGTH = 1.3
# The best strength is a ratio of variances, which a sample of this size settles.
TEXTS_FOR_STRENGTH = 800
# The n-grams' variance beside the dense features', at full detail.
NGRAM_WEIGHT = 0.35
TOLERANCE, MOST_STEPS = 0.01, 40


@dataclass(frozen=True)
class Ridge:
    weights: np.ndarray
    ngram_weights: np.ndarray
    out_of_fold: np.ndarray


def fit_ridge(
    dense: np.ndarray,
    ngrams: sparse.csr_array,
    targets: np.ndarray,
    precision: np.ndarray,
    groups: np.ndarray,
    random: np.random.Generator,
) -> Ridge:
    """`precision` is texts × columns, and 0 where there is no target. Texts of one group share a fold."""
    count, columns = targets.shape
    precision = precision * (precision > 0).sum(axis=0) / np.maximum(precision.sum(axis=0), 1e-12)
    detail = detail_for(count)
    scale = np.sqrt(NGRAM_WEIGHT * detail * count / max(ngrams.data @ ngrams.data, count), dtype=np.float32)
    ngrams = ngrams * scale
    strengths = np.ones(columns)
    for alike in _columns_with_the_same_texts(precision > 0):
        rows = random.permutation(np.flatnonzero(precision[:, alike[0]]))[:TEXTS_FOR_STRENGTH]
        cells = np.ix_(rows, alike)
        cost = _cost_of_strengths(dense[rows], ngrams[rows], targets[cells], precision[cells].mean(axis=1))
        prior = np.log(STRENGTHS / (USUAL_STRENGTH * detail))[:, None] ** 2
        strengths[alike] = STRENGTHS[((cost + cost.mean(axis=1, keepdims=True)) / 2 + prior).argmin(axis=0)]

    fold_count, (_, group_of) = 10 if count < 200 else 5, np.unique(groups, return_inverse=True)
    folds = random.permutation(group_of.max() + 1)[group_of] % fold_count
    # The last problem leaves no fold out.
    weights = ((folds[:, None] != np.arange(fold_count + 1))[..., None] * precision[:, None]).reshape(count, -1)
    solved = _solve(dense, ngrams, np.tile(targets, fold_count + 1), weights, np.tile(strengths, fold_count + 1))
    predicted = (dense @ solved[0] + ngrams @ solved[1]).reshape(count, -1, columns)
    return Ridge(solved[0][:, -columns:].copy(), solved[1][:, -columns:] * scale, predicted[np.arange(count), folds])


def _columns_with_the_same_texts(given: np.ndarray) -> list[np.ndarray]:
    groups: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(given.any(axis=0)):
        groups.setdefault(given[:, column].tobytes(), []).append(int(column))
    return [np.array(group) for group in groups.values()]


def _cost_of_strengths(
    dense: np.ndarray, ngrams: sparse.csr_array, targets: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """−2 × the log marginal likelihood, which is steadier than cross-validation on a few dozen texts."""
    root, common = np.sqrt(precision)[:, None], np.bincount(ngrams.indices, minlength=ngrams.shape[1]) > len(dense) / 30
    # A sparse product is slow on the n-grams that many texts have.
    filled, rare = np.hstack([dense, ngrams[:, common].toarray()]), ngrams[:, ~common]
    kernel = (filled @ filled.T + (rare @ rare.T).toarray()) * root * root.T
    values, vectors = np.linalg.eigh(kernel.astype(np.float32))
    shrinkage = np.maximum(values, 0) / (np.maximum(values, 0) + STRENGTHS[:, None])
    unexplained = np.maximum((1 - shrinkage) @ (vectors.T @ (targets * root)) ** 2, 1e-12)
    return np.asarray(len(targets) * np.log(unexplained) - np.log1p(-shrinkage).sum(axis=1, keepdims=True))


def _solve(
    dense: np.ndarray, ngrams: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, strengths: np.ndarray
) -> list[np.ndarray]:
    """A weighted ridge for each column, all at once by conjugate gradients, whose time is linear in the texts.

    The dense features are nearly uncorrelated, so scaling by the diagonal is enough to make it converge quickly.
    """
    width, weights, strengths = dense.shape[1], weights.astype(np.float32), strengths.astype(np.float32)
    scale = (np.vstack([(dense**2).T @ weights, ngrams.power(2).T @ weights]) + strengths) ** -0.5

    def back(residuals: np.ndarray) -> np.ndarray:
        return np.vstack([dense.T @ residuals, ngrams.T @ residuals])

    def times(flat: np.ndarray) -> np.ndarray:
        own = flat.reshape(scale.shape) * scale
        return np.ravel((back(weights * (dense @ own[:width] + ngrams @ own[width:])) + strengths * own) * scale)

    right_side = np.ravel(back(weights * targets.astype(np.float32)) * scale)
    system = LinearOperator((scale.size, scale.size), times, dtype=np.float32)
    return np.split(cg(system, right_side, rtol=TOLERANCE, maxiter=MOST_STEPS)[0].reshape(scale.shape) * scale, [width])
