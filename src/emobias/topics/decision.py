"""Settling a classifier's calibration and thresholds on validation texts."""

import numpy as np

from emobias.core.logit import Head, fit_head
from emobias.inference.decision import Calibration, Decision, score_blocks

THRESHOLDS = np.linspace(0.1, 0.7, 25)
# Standard errors, for a one-sided test at 5%.
CLEAR_LOSS = 1.64


def micro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(200 * (truth & predicted).sum() / max(truth.sum() + predicted.sum(), 1))


def calibrate(scores: np.ndarray, targets: np.ndarray, multi_label: bool) -> Calibration:
    outcomes = targets.T.astype(int) if multi_label else [targets.argmax(axis=1)]
    heads = (
        fit_head(
            block, chosen, Head(np.ones(1), np.zeros(block.shape[2])), regularisation=(0.05, 0.2 if multi_label else 5)
        )
        for block, chosen in zip(score_blocks(scores, multi_label), outcomes, strict=True)
    )
    return Calibration(tuple(heads), multi_label)


def even_out_classes(logs: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Thresholds that drop the training mix of labels from the decision, as far as validation shows no clear loss.

    That mix is the training topics' own. A new topic brings the very labels that they lack.
    """
    prior = np.log(np.exp(logs).sum(axis=0) / max(len(logs), 1) + 1e-9)
    for share in (1, 0.5):
        lost = 1.0 * (logs.argmax(axis=1) == chosen) - ((logs - share * prior).argmax(axis=1) == chosen)
        if lost.sum() <= CLEAR_LOSS * np.sqrt((lost**2).sum()):
            return np.exp(share * prior)
    return np.ones(len(prior))


def fit_decision(scores: np.ndarray, targets: np.ndarray, multi_label: bool) -> Decision:
    calibration = calibrate(scores, targets, multi_label)
    if not multi_label:
        return Decision(calibration, even_out_classes(calibration.logits(scores), targets.argmax(axis=1))[None])
    probabilities = calibration.probabilities(scores)
    threshold = max(THRESHOLDS, key=lambda value: micro_f1(targets, probabilities >= value))
    return Decision(calibration, np.full((1, targets.shape[1]), threshold))


def majority(targets: np.ndarray, multi_label: bool) -> np.ndarray:
    """The best that one answer for every text can do: the commonest class, or the commonest few."""
    counts = targets.sum(axis=0)
    order = np.argsort(-counts, kind="stable")
    f1 = np.cumsum(counts[order]) / np.maximum(counts.sum() + len(targets) * np.arange(1, len(counts) + 1), 1)
    return np.isin(np.arange(len(counts)), order[: f1.argmax() + 1 if multi_label else 1])
