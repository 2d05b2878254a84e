"""From features of each outcome to a distribution over the outcomes: a conditional logit, fitted by Newton's method."""

from dataclasses import dataclass

import numpy as np

from emobias.core.stored import Array

NEWTON_STEPS = 12
TILTING_STEPS, LONGEST_TILT = 2, 1.5


@dataclass(frozen=True)
class Head:
    weights: Array
    intercepts: Array

    def log_probabilities(self, features: np.ndarray) -> np.ndarray:
        # Outcomes first and contiguous: numpy is slow at reducing a short last axis.
        logits = np.add(
            np.einsum("f,fro->or", self.weights.astype(features.dtype), features), self.intercepts[:, None], order="C"
        )
        logits -= logits.max(axis=0)
        return (logits - np.log(np.exp(logits).sum(axis=0))).T

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probabilities(features))


def fit_head(features: np.ndarray, chosen: np.ndarray, prior: Head, regularisation: tuple[float, float]) -> Head:
    """`features` is features × rows × outcomes. `regularisation` pulls weights and intercepts towards `prior`."""
    count, rows, outcomes = features.shape
    start, penalty = np.r_[prior.weights, prior.intercepts], np.repeat(regularisation, [count, outcomes])
    observed = np.r_[
        features[:, np.arange(rows), chosen].sum(axis=1, dtype=float), np.bincount(chosen, minlength=outcomes)
    ]

    def evaluate(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = Head(parameters[:count], parameters[count:]).log_probabilities(features)
        return penalty @ (parameters - start) ** 2 / 2 - logs[np.arange(rows), chosen].sum(), np.exp(logs)

    parameters = start
    loss, probabilities = evaluate(parameters)
    for _ in range(NEWTON_STEPS):
        weighted = features * probabilities.astype(np.float32, order="C")
        expected = np.vstack([weighted @ np.ones(outcomes, dtype=np.float32), probabilities.T])
        across = np.ones(rows, dtype=np.float32) @ weighted
        within = weighted.reshape(count, -1) @ features.reshape(count, -1).T
        curvature = np.block([[within, across], [across.T, np.diag(probabilities.sum(axis=0))]]) - expected @ expected.T
        gradient = expected.sum(axis=1) - observed + penalty * (parameters - start)
        step = np.linalg.solve(curvature + np.diag(penalty), gradient)
        if gradient @ step < 1e-4 * rows:
            break
        for size in 0.5 ** np.arange(12):
            lower, after = evaluate(parameters - size * step)
            if lower < loss:
                parameters, loss, probabilities = parameters - size * step, lower, after
                break
    return Head(parameters[:count], parameters[count:])


def tilted(probabilities: np.ndarray, points: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Each row's distribution over `points`, tilted exponentially until its mean has moved by about `shift`."""
    target, centred = probabilities @ points + shift, points - points.mean()
    for _ in range(TILTING_STEPS):
        mean = probabilities @ points
        # Newton's step, bounded since the mean of a narrow distribution hardly follows its tilt at first.
        step = (target - mean) / np.maximum(probabilities @ points**2 - mean**2, 0.1)
        probabilities = probabilities * np.exp(np.clip(step[:, None] * centred, -LONGEST_TILT, LONGEST_TILT))
        probabilities /= (probabilities @ np.ones(len(points)))[:, None]
    return probabilities
