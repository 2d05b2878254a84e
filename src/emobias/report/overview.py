"""The page across corpora."""

from collections.abc import Mapping

from emobias.core.estimates import Estimate
from emobias.core.frames import estimate_in, from_rows
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.summary import ReaderStudy
from emobias.report import figures
from emobias.report.audit import spoken
from emobias.report.blocks import Block, Figure, Section, Table, listed
from emobias.topics.audit import Audit

SCENARIOS = ("TXT", "TXT+PEB", PROFILE)


def overview_sections(studies: Mapping[str, ReaderStudy], audits: Mapping[str, Audit]) -> list[Section]:
    """`audits` has each corpus's layers apart."""
    return ([_readers(studies)] if studies else []) + ([_topics(audits)] if audits else [])


def _readers(studies: Mapping[str, ReaderStudy]) -> Section:
    scores = {
        name: [estimate_in(study.scores, task="regression", scenario=one, dimension=None) for one in SCENARIOS]
        for name, study in studies.items()
    }
    gains = {
        name: estimate_in(study.gains, task="regression", scenario=PROFILE, over=NO_HISTORY)
        for name, study in studies.items()
    }
    points = from_rows(
        {"name": name, "group": scenario, **vars(score)}
        for name in studies
        for scenario, score in zip(SCENARIOS, scores[name], strict=True)
    )
    rows = [
        [name, f"{estimate_in(study.agreement, dimension=None).value:.2f}", *scores[name], gains[name]]
        for name, study in studies.items()
    ]
    blocks: list[Block] = [
        Figure("R² for new readers and texts.", figures.intervals(points, "R² (%)")),
        Table("Agreement and R² of each corpus.", ["corpus", "alpha", *SCENARIOS, "gain from a history"], rows),
    ]
    return Section("Who read the text", [_where_clear("Knowing the reader clearly helps", gains)], blocks)


def _topics(audits: Mapping[str, Audit]) -> Section:
    costs = {name: estimate_in(audit.verdicts) for name, audit in audits.items()}
    shown = ("majority", "cross_topic"), ("baseline", "cross_topic"), ("baseline", "in_topic")
    rows = [
        [
            name,
            *(estimate_in(audit.scores, method=method, measure=measure) for method, measure in shown),
            costs[name],
            spoken(audit.mitigation.name).replace("baseline", "none"),
        ]
        for name, audit in audits.items()
    ]
    points = from_rows({"name": name, **vars(cost)} for name, cost in costs.items())
    header = ["corpus and layer", "majority", "CrossTopic", "InTopic", "cost of a new topic", "mitigation"]
    blocks: list[Block] = [
        Figure("What a new topic costs beyond the control.", figures.intervals(points, "points of micro-F1")),
        Table("Micro-F1 of each layer. Classes differ between corpora, so compare the costs.", header, rows),
    ]
    return Section("What the corpus is about", [_where_clear("A new topic clearly costs F1", costs)], blocks)


def _where_clear(claim: str, effects: Mapping[str, Estimate]) -> str:
    clear = [f"{name} ({effect} points)" for name, effect in effects.items() if effect.low > 0]
    return f"{claim} in {len(clear)} of {len(effects)}" + (f". These are {listed(clear)}." if clear else ".")
