"""topics.json."""

from collections.abc import Mapping
from typing import Any

from emobias.core.frames import rounded
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.audit import Audit
from emobias.topics.topics import Topics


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


def _scores(one: Audit) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for method, measure, value in one.scores.select("method", "measure", "value").rows():
        scores.setdefault(method, {})[measure] = rounded(value)
    return scores
