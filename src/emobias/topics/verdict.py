"""Whether a classifier has a topic bias: the gap in three parts, and when there can be no verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emobias.core.estimates import LEVEL, MIN_SAMPLE, Resampled, Unmeasured
from emobias.core.grouping import mean_of_given, ratio
from emobias.topics.controls import LABEL_CONTROL, SIZE_CONTROL, Control
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE
from emobias.topics.protocol import MAJORITY
from emobias.topics.scores import Measures, f1_terms, lead_over

FEWER_TEXTS, LABEL_MIX, TOPIC_ITSELF = GAP_PARTS = "fewer_texts", "label_mix", "topic_itself"
# Two like texts of a topic are each missed when the other is tested, which doubles the baseline's share of the
# variance. Beside the mean of two controls, the standard error grows by the root of (2 + 1/2) / (1 + 1/2).
ROTATIONS_OVERLAP = 1.29
VERDICTS = {True: "yes", False: "not clear", None: "no verdict"}
LEAST_KEPT = 0.1
SOME_HELD_OUT = "Only some topics were held out, so this can't be told from how hard those are."


def gap_parts(
    data: Labelled,
    scores: Mapping[str, Measures],
    predictions: Mapping[str, np.ndarray],
    held_out: Sequence[int],
    rotations: int,
) -> dict[str, Resampled]:
    """They add up to the baseline's gap. The last compares two models on the same texts of the held-out topic."""
    baseline, size, labels = (
        _f1_by_training(data, predictions[name], held_out, rotations)
        for name in (BASELINE.name, SIZE_CONTROL, LABEL_CONTROL)
    )
    fewer = scores[SIZE_CONTROL]["gap"]
    topic = scores[LABEL_CONTROL]["cross_topic"] - scores[BASELINE.name]["cross_topic"]
    some = None if np.isin(data.topics, held_out).all() else SOME_HELD_OUT
    return {
        FEWER_TEXTS: _with_training_error(fewer, size - labels).unless(some),
        LABEL_MIX: _with_training_error(scores[BASELINE.name]["gap"] - fewer - topic, size - labels).unless(some),
        TOPIC_ITSELF: _with_training_error(topic, labels - baseline),
    }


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


def _f1_by_training(data: Labelled, predicted: np.ndarray, held_out: Sequence[int], rotations: int) -> np.ndarray:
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
    lead = lead_over(scores[BASELINE.name], scores[MAJORITY.name]).estimate()
    if isinstance(lead, Unmeasured):
        return lead.reason
    if lead.low <= 0:
        return f"Even on known topics it doesn't clearly beat always giving the commonest answer: {lead} points of F1."
    return None


def why_no_all_clear(data: Labelled, held_out: Sequence[int], seed: int) -> str | None:
    """A control that keeps almost none of the topic is the baseline over again, so it can't show that all is well."""
    control = Control(LABEL_CONTROL, seed)
    kept = np.mean([1 - control.removed(data, topic, 0)[data.topics == topic].mean() for topic in held_out])
    return "Topics and labels all but coincide, so their effects can't be told apart." if kept < LEAST_KEPT else None
