"""Whether a classifier has a topic bias: the gap in three parts, and when there can be no verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emobias.core.estimates import LEVEL, MIN_SAMPLE, Resampled, Unmeasured, is_positive
from emobias.core.grouping import mean_of_given, ratio
from emobias.topics.controls import LABEL_CONTROL, SIZE_CONTROL
from emobias.topics.labelled import Labelled
from emobias.topics.mitigations import BASELINE
from emobias.topics.protocol import MAJORITY
from emobias.topics.scores import Measures, f1_terms

FEWER_TEXTS, LABEL_MIX, TOPIC_ITSELF = GAP_PARTS = "fewer_texts", "label_mix", "topic_itself"
# Two like texts of a topic are each missed when the other is tested, which doubles the baseline's share of the
# variance. Beside the mean of two controls, the standard error grows by the root of (2 + 1/2) / (1 + 1/2).
ROTATIONS_OVERLAP = 1.29


def gap_parts(scores: Mapping[str, Measures], by_training: Mapping[str, np.ndarray]) -> dict[str, Resampled]:
    """They add up to the baseline's gap. The last compares two models on the same texts of the held-out topic."""
    baseline, fewer = scores[BASELINE.name], scores[SIZE_CONTROL]["gap"]
    topic = scores[LABEL_CONTROL]["cross_topic"] - baseline["cross_topic"]
    topic = _with_training_error(topic, by_training[LABEL_CONTROL] - by_training[BASELINE.name])
    return dict(zip(GAP_PARTS, (fewer, baseline["gap"] - fewer - topic, topic), strict=True))


def _with_training_error(cost: Resampled, by_training: np.ndarray) -> Resampled:
    """A bootstrap over texts misses the chance in training, which shows in how the cost varies between trainings.

    `by_training` is held-out topics × rotations.
    """
    from scipy.special import stdtrit

    count = int(np.isfinite(by_training).sum())
    if isinstance(over_texts := cost.estimate(), Unmeasured):
        return cost
    if count < MIN_SAMPLE:
        return cost.unless(f"It would rest on fewer than {MIN_SAMPLE} trainings.")
    # A single rotation leaves only the differences between topics to judge by.
    groups = by_training if by_training.shape[1] > 1 else by_training.T
    means = mean_of_given(groups, axis=1)
    freedom = max(count - np.isfinite(means).sum(), 1)
    variance = np.nansum((groups - means[:, None]) ** 2) / freedom / count
    reach = max(over_texts.high - over_texts.value, stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance))
    return replace(cost, least_reach=float(ROTATIONS_OVERLAP * reach))


def f1_by_training(data: Labelled, predicted: np.ndarray, held_out: Sequence[int], rotations: int) -> np.ndarray:
    """Held-out topics × rotations, on the held-out topic's texts. `predicted` is draws × topics × texts × classes."""
    totals = np.empty((2, len(held_out), rotations))
    for model, topic in enumerate(held_out):
        rows = (data.topics == topic) & (data.parts < rotations)
        terms = f1_terms(data.targets[rows], predicted[:, model, rows]).sum(axis=1)
        totals[:, model] = [np.bincount(data.parts[rows], term, rotations) for term in terms]
    return ratio(*totals)


def gives_one_answer(predicted: np.ndarray) -> bool:
    """`predicted` is texts × classes."""
    return bool((predicted == predicted[:1]).all())


def why_no_verdict(scores: Mapping[str, Measures], said: np.ndarray, commonest: np.ndarray) -> str | None:
    """A classifier that has learned nothing shows nothing about topics. `said` and `commonest` are test predictions."""
    if np.array_equal(said, commonest) or gives_one_answer(said.reshape(-1, said.shape[-1])):
        return "It never leaves the commonest answer."
    lead = (scores[BASELINE.name]["in_topic"] - scores[MAJORITY.name]["in_topic"]).estimate()
    if isinstance(lead, Unmeasured):
        return lead.reason
    if not is_positive(lead):
        return f"Even on known topics it doesn't clearly beat always giving the commonest answer: {lead} points of F1."
    return None
