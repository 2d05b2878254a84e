"""Choosing a mitigation and its strength, on texts that never report what it gains."""

from collections.abc import Mapping, Sequence

import numpy as np

from emobias.core.estimates import Estimate, Unmeasured, is_negative, is_positive
from emobias.topics.association import clear_ties, goes_against
from emobias.topics.classifiers.datasets import Partition
from emobias.topics.decision import micro_f1
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.mitigations import NAMES
from emobias.topics.scores import Measures, lead_over
from emobias.topics.training import MAJORITY, Method, Said

# Points of F1. On a large corpus, a gain can be clear and still not matter.
WORTH_HAVING = 1.0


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


def by_name(said: Mapping[Method, Said], partitions: Sequence[Partition], data: Labelled) -> dict[str, list[Said]]:
    """A control's draws stay apart, and a mitigation's sweep is reduced to its best."""
    named: dict[str, list[Said]] = {}
    for method, own in said.items():
        named.setdefault(method.name, []).append(own)
    return {
        name: [_best_of_sweep(own, partitions, data)] if name in NAMES and len(own) > 1 else own
        for name, own in named.items()
    }


def _best_of_sweep(sweep: Sequence[Said], partitions: Sequence[Partition], data: Labelled) -> Said:
    """Each training takes the strength that its own validation texts favour."""
    chosen = []
    for partition, *each in zip(partitions, *sweep, strict=True):
        validation, places = data[partition.validation], np.searchsorted(partition.scored, partition.validation)
        against = goes_against(validation, clear_ties(data[partition.train]))
        merits = [
            sum(micro_f1(validation.targets[side], own[places[side]]) for side in (against, ~against)) for own in each
        ]
        chosen.append(each[int(np.argmax(merits))])
    return chosen
