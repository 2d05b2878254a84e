"""Choosing a mitigation and its strength, on texts that never report what it gains."""

from collections.abc import Mapping, Sequence

import numpy as np

from emobias.core.estimates import Estimate, Unmeasured, is_negative, is_positive
from emobias.topics.association import clear_ties, goes_against
from emobias.topics.decision import micro_f1
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.mitigations import NAMES
from emobias.topics.protocol import MAJORITY, HeldOutLabels, held_out_partitions
from emobias.topics.scores import Measures, lead_over

# Points of F1. On a large corpus, a gain can be clear and still not matter.
WORTH_HAVING = 1.0


def choosing_and_reporting(data: Labelled, rotations: int) -> tuple[np.ndarray, np.ndarray]:
    """Rotation lets every text both validate and test, so the odd parts choose and the even ones report."""
    odd = data.parts % 2 == 1
    return odd & ((data.parts - 1) % PARTS < rotations), ~odd & (data.parts < rotations)


def changes(scores: Mapping[Mitigation, Measures], mitigation: Mitigation) -> Measures:
    """Each measure less the baseline's, and `over_majority`: its lead over the majority."""
    own = scores[mitigation]
    lead = lead_over(own, scores[MAJORITY])
    return {measure: own[measure] - scores[BASELINE][measure] for measure in own} | {"over_majority": lead}


def clear_gain(change: Mapping[str, Estimate | Unmeasured]) -> float:
    """On new topics or against the topic, whichever is larger; 0 if it brings none, or doesn't beat the majority.

    Favouring rare labels everywhere also gains against the topic, so that counts only if the shortcut shrinks too.
    """
    gains = [change["cross_topic"], *([change["against_topic"]] if is_negative(change["shortcut"]) else [])]
    clear = [gain.value for gain in gains if isinstance(gain, Estimate) and gain.low > 0]
    return max(clear, default=0) if is_positive(change["over_majority"]) else 0


def favoured(validated: Mapping[Mitigation, Measures], tolerance: float) -> Mitigation:
    """Of those with a clear gain for no more than `tolerance` overall, the best on balance; or none."""
    merits = {BASELINE: 0.0}
    for mitigation in (method for method in validated if method.name in NAMES):
        change = changes(validated, mitigation)
        cross, inside, against = (change[measure].value for measure in ("cross_topic", "in_topic", "against_topic"))
        gain = clear_gain({measure: one.estimate() for measure, one in change.items()})
        if gain >= WORTH_HAVING and min(cross, inside) >= -tolerance:
            merits[mitigation] = cross + inside + np.nan_to_num(against)
    return max(merits, key=merits.__getitem__)


def best_of_sweep(
    sweep: Sequence[HeldOutLabels], data: Labelled, held_out: Sequence[int], rotations: int
) -> np.ndarray:
    """Test predictions, where each training takes the strength that its own validation texts favour."""
    chosen = sweep[0].test.copy()
    for index, partition in enumerate(held_out_partitions(data, held_out, rotations) if len(sweep) > 1 else ()):
        model, tested = index % len(held_out), data.parts == partition.rotation
        against = goes_against(data[partition.validation], clear_ties(data[partition.train]))
        sides = partition.validation[against], partition.validation[~against]
        merits = [sum(micro_f1(data.targets[rows], run.validation[model, rows]) for rows in sides) for run in sweep]
        chosen[model, tested] = sweep[int(np.argmax(merits))].test[model, tested]
    return chosen
