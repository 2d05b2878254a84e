"""Whether a classifier has a topic bias: the parts of its gap, and when there can be no verdict."""

from collections.abc import Mapping, Sequence

import numpy as np

from emobias.core.estimates import Unmeasured
from emobias.topics.controls import LABEL_CONTROL, Control
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE
from emobias.topics.scores import Measures, lead_over
from emobias.topics.training import MAJORITY

FEWER_TEXTS, LABEL_MIX, TOPIC_ITSELF = GAP_PARTS = "fewer_texts", "label_mix", "topic_itself"
VERDICTS = {True: "yes", False: "not clear", None: "no verdict"}
LEAST_KEPT = 0.1


def gives_one_answer(predicted: np.ndarray) -> bool:
    """`predicted` is texts × classes."""
    return bool((predicted == predicted[:1]).all())


def never_leaves(said: np.ndarray, commonest: np.ndarray) -> bool:
    """Both are test predictions, with the classes last."""
    return np.array_equal(said, commonest) or gives_one_answer(said.reshape(-1, said.shape[-1]))


def why_no_verdict(scores: Mapping[str, Measures], never_leaves_the_majority: bool) -> str | None:
    """A classifier that has learned nothing shows nothing about topics."""
    if never_leaves_the_majority:
        return "It never leaves the commonest answer."
    lead = lead_over(scores[BASELINE.name], scores[MAJORITY.name]).estimate()
    if isinstance(lead, Unmeasured):
        return lead.reason
    if lead.low <= 0:
        return (
            f"Even on known topics it doesn't clearly beat always giving the commonest answer: {lead} points out of "
            "100."
        )
    return None


def why_no_all_clear(data: Labelled, held_out: Sequence[int], seed: int) -> str | None:
    """A control that keeps almost none of the topic is the baseline over again, so it can't show that all is well."""
    control = Control(LABEL_CONTROL, seed)
    kept = np.mean([1 - control.removed(data, topic, 0)[data.topics == topic].mean() for topic in held_out])
    return "Topics and labels all but coincide, so their effects can't be told apart." if kept < LEAST_KEPT else None
