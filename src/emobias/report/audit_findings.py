"""What the audit of a layer found, in words that need neither paper."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from scipy.stats import binomtest

from emobias.core.frames import estimate_in
from emobias.report.blocks import number, signed, spoken
from emobias.topics.audit import Audit
from emobias.topics.mitigations import BASELINE

TIES_SHOWN = 3
MITIGATIONS = {
    "word_removal": "hides each topic's top words",
    "gradient_reversal": "trains the classifier to forget the topic",
    "reweighting": "gives more weight to texts whose label is rare in their topic",
    "prior_correction": "lowers the bar for labels that are rare in a text's topic",
}


def audit_findings(layer: str, audit: Audit, names: Sequence[str]) -> list[str]:
    return [_ties(layer, audit, names), _cost(layer, audit), _mitigation(layer, audit)]


def is_biased(audit: Audit) -> bool:
    return bool(audit.verdicts["biased"].item())


def share_of_topic(cell: dict[str, Any]) -> str:
    """With Wilson's interval."""
    if not cell["topic_texts"]:
        return "–"
    test = binomtest(cell["texts"], cell["topic_texts"])
    low, high = test.proportion_ci(method="wilson")
    return f"{test.statistic:.0%} [{100 * low:.0f}, {100 * high:.0f}]"


def _ties(layer: str, audit: Audit, names: Sequence[str]) -> str:
    clear = audit.associations.filter("significant")
    if clear.is_empty():
        return f"No topic is clearly tied to a label of '{layer}'."
    above = clear.filter(pl.col("npmi") > 0)
    ranked = (above if len(above) else clear).sort(pl.col("npmi").abs(), descending=True, maintain_order=True)
    cells = ranked.unique("topic", keep="first", maintain_order=True).head(TIES_SHOWN).to_dicts()
    ties = [
        f"Of {'those' if place else 'the texts'} about “{names[cell['topic']]}”, {share_of_topic(cell)} are "
        f"{'' if place else 'labelled '}'{cell['class']}', against {cell['corpus_share']:.0%}"
        f"{'' if place else ' over all topics'}."
        for place, cell in enumerate(cells)
    ]
    return " ".join([f"Topics give clues to the labels of '{layer}'.", *ties])


def _cost(layer: str, audit: Audit) -> str:
    cost = estimate_in(audit.verdicts)
    cross, inside, majority = (
        number(estimate_in(audit.scores, method=method, measure=measure).value)
        for method, measure in (("baseline", "cross_topic"), ("baseline", "in_topic"), ("majority", "cross_topic"))
    )
    finding = (
        f"The classifier trained on '{layer}' {'has a' if is_biased(audit) else 'shows no clear'} topic bias. A topic "
        f"that it never saw costs it {cost} points of F1 (a score out of 100), allowing for the smaller training set. "
        f"It scores {cross} on such topics and {inside} on known ones; always giving the commonest answer scores "
        f"{majority}."
    )
    if cost.low > 0 and not is_biased(audit):
        finding += " No topic is clearly tied to a label, so the cost may be only that of unfamiliar wording."
    return finding


def _mitigation(layer: str, audit: Audit) -> str:
    if audit.differences.is_empty():
        return f"No mitigation of topic bias was tried on '{layer}'."
    if audit.mitigation == BASELINE:
        tried = audit.differences.filter(measure="cross_topic").sort(-pl.col("value"), maintain_order=True)
        return (
            f"No mitigation was chosen for '{layer}'. On validation data, none brought a clear gain that was worth "
            f"its cost. In the test, the best on new topics, {spoken(tried['method'][0])}, changes F1 there by "
            f"{signed(estimate_in(tried))} points."
        )
    name = audit.mitigation.name
    against, rest, cross = (
        estimate_in(audit.differences, method=name, measure=m) for m in ("against_topic", "on_topic", "cross_topic")
    )
    # Validation data chose it, but only the test data's intervals can say that it helps.
    if against.low > 0 or cross.low > 0:
        claim = f"A mitigation helps on '{layer}'{', at a cost' * any(one.high < 0 for one in (against, rest, cross))}"
    else:
        claim = f"The mitigation chosen for '{layer}' brings no clear gain in the test"
    return (
        f"{claim}. The saved classifier uses {spoken(name)}, which {MITIGATIONS[name]}. That changes F1 by "
        f"{signed(against)} points on texts whose label is unusual for their topic, by {signed(rest)} on the others, "
        f"and by {signed(cross)} on new topics."
    )
