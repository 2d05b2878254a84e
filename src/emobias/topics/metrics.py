"""The headline scores, for topics.json and for the model's card."""

from collections.abc import Mapping
from typing import Any

from emobias.core.frames import estimate_in, rounded
from emobias.inference.card import Score
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.audit import Audit
from emobias.topics.mitigation import BASELINE
from emobias.topics.topics import Topics
from emobias.topics.training import MAJORITY


def topic_metrics(topics: Topics, audits: Mapping[str, Audit], skipped: Mapping[str, str]) -> dict[str, Any]:
    return {
        "count": len(topics.names),
        "outlier_share": round(float((topics.of_text == OUTLIER).mean()), 4),
        "stability": topics.stability,
        "f1": {name: _scores(one) for name, one in audits.items()},
        "verdict": {name: one.verdicts.row(0, named=True) for name, one in audits.items()},
        "gap_parts": {
            name: {part: rounded(value) for part, value in one.gap_parts.select("part", "value").rows()}
            for name, one in audits.items()
        },
        "skipped": dict(skipped),
    }


def card_scores(audit: Audit) -> tuple[Score, ...]:
    methods = {audit.chosen.name: "this model's method"}
    methods.setdefault(BASELINE.name, "no mitigation")
    methods[MAJORITY.name] = "the commonest answer"
    return tuple(
        Score(name, f"F1 in %, {where}", estimate_in(audit.scores, method=method, measure=measure))
        for method, name in methods.items()
        for measure, where in (("in_topic", "known topics"), ("cross_topic", "a new topic"))
    )


def _scores(one: Audit) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for method, measure, value in one.scores.select("method", "measure", "value").rows():
        scores.setdefault(method, {})[measure] = rounded(value)
    return scores
