"""What the audit of a layer found, in words that need neither paper."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from scipy.stats import binomtest

from emobias.core.estimates import Estimate, Unmeasured, is_negative, is_positive
from emobias.core.frames import estimate_in, where
from emobias.reporting.blocks import listed, number, signed, spoken
from emobias.topics.audit import Audit
from emobias.topics.mitigation import BASELINE
from emobias.topics.selection import clear_gain
from emobias.topics.verdict import FEWER_TEXTS, LABEL_MIX

TIES_SHOWN = 3
MITIGATION = "A mitigation changes a classifier so that it leans less on topics."
OTHER_PARTS = {LABEL_MIX: "another mix of labels", FEWER_TEXTS: "fewer texts"}
WHERE = {
    "against_topic": "where the label is rare in its topic",
    "on_topic": "elsewhere in known topics",
    "cross_topic": "on new topics",
}


def audit_findings(layer: str, audit: Audit, names: Sequence[str]) -> list[str]:
    return [_ties(layer, audit, names), _cost(layer, audit), _mitigation(layer, audit)]


def share_of_topic(cell: dict[str, Any]) -> str:
    """With Wilson's interval, to which a text's copies add nothing."""
    if not cell["topic_texts"]:
        return "–"
    share, sample = cell["texts"] / cell["topic_texts"], cell["different_texts"]
    low, high = binomtest(round(share * sample), sample).proportion_ci(method="wilson")
    return f"{share:.0%} [{100 * low:.0f}, {100 * high:.0f}]"


def strongest_ties(audit: Audit) -> list[dict[str, Any]]:
    """The clearest cell of each topic that has one, strongest first."""
    clear = audit.associations.filter("significant")
    above = clear.filter(pl.col("npmi") > 0)
    ranked = (above if len(above) else clear).sort(pl.col("npmi").abs(), descending=True, maintain_order=True)
    return ranked.unique("topic", keep="first", maintain_order=True).to_dicts()


def _ties(layer: str, audit: Audit, names: Sequence[str]) -> str:
    if not (cells := strongest_ties(audit)[:TIES_SHOWN]):
        return f"No topic is clearly tied to a label of '{layer}'."
    ties = [
        f"Of {'those' if place else 'the texts'} about “{names[cell['topic']]}”, {share_of_topic(cell)} are "
        f"{'' if place else 'labelled '}'{cell['class']}', against {cell['corpus_share']:.0%}"
        f"{'' if place else ' over all topics'}."
        for place, cell in enumerate(cells)
    ]
    return " ".join([f"Topics give clues to the labels of '{layer}'.", *ties])


def _cost(layer: str, audit: Audit) -> str:
    cost = estimate_in(audit.verdicts)
    f1 = {
        (method, measure): value for method, measure, value in audit.scores.select("method", "measure", "value").rows()
    }
    known = (
        f"It has an F1 (a score out of 100) of {number(f1['baseline', 'in_topic'])} on topics that it knows, where "
        f"always giving the commonest answer has {number(f1['majority', 'in_topic'])}"
    )
    if isinstance(cost, Unmeasured):
        return f"The classifier trained on '{layer}' gets no verdict on topics. {cost.reason} {known}."
    biased, parts = audit.verdicts["biased"].item(), dict(audit.gap_parts.select("part", "value").rows())
    others = [f"{name} {number(parts[part])}" for part, name in OTHER_PARTS.items() if parts.get(part) is not None]
    finding = (
        f"The classifier trained on '{layer}' {'has a' if biased else 'shows no clear'} topic bias. {known}, and "
        f"{number(f1['baseline', 'cross_topic'])} on a topic that it never saw. Of that gap, in points, "
        f"{listed([f'the topic itself costs {cost}', *others])}."
    )
    if cost.low > 0 and not biased:
        finding += " No topic is clearly tied to a label, so the cost may be only that of unfamiliar wording."
    elif not biased and cost.high > 0:
        finding += f" A bias of up to {number(cost.high)} points isn't ruled out."
    if is_positive(shortcut := estimate_in(audit.scores, method="baseline", measure="shortcut")):
        finding += f" Texts whose label is rare in their topic score {shortcut} points below others with those labels."
    return finding


def _mitigation(layer: str, audit: Audit) -> str:
    if audit.differences.is_empty():
        return f"No mitigation of topic bias was tried on '{layer}'. {MITIGATION}"
    if (chosen := audit.chosen) == BASELINE:
        return (
            f"No mitigation was chosen for '{layer}'. {MITIGATION} On validation data, none showed a clear gain that "
            "was worth its cost."
        )
    own = where(audit.differences, method=chosen.name, strength=chosen.strength)
    change = {measure: estimate_in(own, measure=measure) for measure in own["measure"]}
    if clear_gain(change):
        claim = f"A mitigation helps on '{layer}'{', at a cost' * any(is_negative(change[name]) for name in WHERE)}"
    else:
        claim = f"The mitigation chosen for '{layer}' brings no clear gain in the test"
    effects = [
        f"by {signed(one)} {place}" for name, place in WHERE.items() if isinstance(one := change[name], Estimate)
    ]
    finding = f"{claim}. {MITIGATION} The saved classifier uses {spoken(chosen.name)}, which {chosen.does}."
    if effects:
        finding += f" On texts that took no part in choosing it, that changes F1 {listed(effects)}."
    if not is_positive(change["over_majority"]):
        finding += " There it doesn't clearly beat always giving the commonest answer."
    elif is_positive(change["against_topic"]) and not clear_gain(change):
        finding += " Other texts with the same labels may gain as much."
    return finding
