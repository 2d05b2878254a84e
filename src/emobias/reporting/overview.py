"""The page across corpora."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from emobias.core.estimates import Estimate
from emobias.core.frames import estimate_in, estimated, from_rows, stacked, where
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.summary import ReaderTables
from emobias.reporting import figures
from emobias.reporting.blocks import (
    READER_PAPER,
    READER_QUESTION,
    TOPIC_QUESTION,
    Answer,
    Block,
    Link,
    Section,
    Table,
    listed,
    spoken,
)
from emobias.reporting.page import Report
from emobias.topics.audit import Audit
from emobias.topics.verdict import VERDICTS

SCENARIOS = {"TXT": "text alone", "TXT+PEB": "text and Personal Emotional Bias", PROFILE: "emobias model"}
NAMED = 3
APART = "These were generated, with effects planted in them, and are in none of the figures above."


@dataclass(frozen=True)
class Studied:
    """One corpus of the workspace."""

    name: str
    report: str
    """Its address, from the overview."""
    simulated: bool
    texts: int
    answers: Sequence[Answer]
    study: ReaderTables | None
    audits: Mapping[str, Audit]
    """By layer."""


def overview_report(corpora: Sequence[Studied]) -> Report:
    """A simulated corpus is compared only where there is no real one."""
    real, simulated = ([one for one in corpora if one.simulated == kind] for kind in (False, True))
    studies = {Link(one.name, one.report): one.study for one in real or simulated if one.study}
    audits = {
        Link(f"{one.name}: {layer}", one.report): own for one in real or simulated for layer, own in one.audits.items()
    }
    sections = [
        Section(
            "The corpora", [], _listed(real or simulated, "The answers of each report. Its name opens it.", "corpora")
        ),
        *([_readers(studies)] if studies else ()),
        *([_topics(audits)] if audits else ()),
        Section("Simulated corpora", [], _listed(simulated, APART, "simulated-corpora") if real else []),
    ]
    return Report("All corpora", sections, simulated=bool(simulated) and not real)


def _listed(corpora: Sequence[Studied], caption: str, name: str) -> list[Block]:
    rows = [[Link(one.name, one.report), one.texts, *(answer.verdict for answer in one.answers)] for one in corpora]
    return (
        [Table(caption, ["corpus", "texts", *(one.question for one in corpora[0].answers)], rows, name=name)]
        if rows
        else []
    )


def _readers(studies: Mapping[Link, ReaderTables]) -> Section:
    scores = {name: [study.r2[one] for one in SCENARIOS] for name, study in studies.items()}
    gains = {name: study.gain for name, study in studies.items()}
    points = stacked(
        where(study.scores, task="regression", scenario=one, dimension=None).with_columns(
            name=pl.lit(str(name)), group=pl.lit(said)
        )
        for name, study in studies.items()
        for one, said in SCENARIOS.items()
    )
    rows = [
        [name, estimate_in(study.agreement, dimension=None), *scores[name], gains[name]]
        for name, study in studies.items()
    ]
    header = ["corpus", "alpha", *SCENARIOS.values(), "gain from past ratings"]
    blocks: list[Block] = [
        "R² is the share of the variation in ratings or votes that a model explains, where it never saw them. "
        "Personal Emotional Bias is how far above or below others a reader rates. Krippendorff's alpha is the readers' "
        "agreement, where 1 is unanimity and 0 is chance. The first two scores are those of the network of "
        f"{READER_PAPER}; the gain is the emobias model's over itself without past ratings.",
        figures.of_measured(
            "R² for new readers and texts.", points, lambda rows: figures.intervals(rows, "corpus", "R² (%)"), "r2"
        ),
        figures.of_measured(
            "What knowing a reader's past answers adds.",
            from_rows({"name": str(name), **estimated(gain)} for name, gain in gains.items()),
            lambda rows: figures.intervals(rows, "corpus", "points of R²", mark_zero=True),
            "gain-from-a-history",
        ),
        Table("Agreement and R² of each corpus.", header, rows, column_decimals={"alpha": 2}, name="reader-scores"),
    ]
    known = {name: gain for name, gain in gains.items() if isinstance(gain, Estimate)}
    helped = {name: gain for name, gain in known.items() if gain.low > 0}
    finding = f"Knowing the reader clearly helps in {len(helped)} of {len(gains)} corpora."
    if len(known) < len(gains):
        finding += f" In {len(gains) - len(known)} it can't be measured."
    if helped:
        finding += f" Past ratings raise the share of variation explained (R²) by {_each(helped)}."
    return Section("Who read the text", [finding], blocks, READER_QUESTION)


def _topics(audits: Mapping[Link, Audit]) -> Section:
    costs = {name: estimate_in(audit.verdicts) for name, audit in audits.items()}
    shown = ("majority", "cross_topic"), ("baseline", "cross_topic"), ("baseline", "in_topic")
    rows = [
        [
            name,
            *(estimate_in(audit.scores, method=method, measure=measure) for method, measure in shown),
            costs[name],
            VERDICTS[audit.verdicts["biased"].item()],
            spoken(audit.chosen.name).replace("baseline", "none"),
        ]
        for name, audit in audits.items()
    ]
    points = stacked(audit.verdicts.with_columns(name=pl.lit(str(name))) for name, audit in audits.items())
    header = ["corpus and layer", "majority", "new topic", "known topics", "cost", "topic bias", "mitigation"]
    blocks: list[Block] = [
        "Each topic in turn is left out of training a classifier. The cost is how much lower it scores on that new "
        "topic than one that lost as many texts with the same labels, from any topic. That is a topic bias if the cost "
        "is clear and some topic is clearly tied to a label. Majority always gives the commonest answer.",
        figures.of_measured(
            "What a new topic itself costs.",
            points,
            lambda rows: figures.intervals(rows, "corpus and layer", "points of micro-F1", mark_zero=True),
            "cost-of-a-new-topic",
        ),
        Table(
            "Micro-F1 of each layer. Classes differ between corpora, so compare the costs.",
            header,
            rows,
            name="topic-scores",
        ),
    ]
    known = {name: cost for name, cost in costs.items() if isinstance(cost, Estimate)}
    biased = {name: cost for name, cost in known.items() if audits[name].verdicts["biased"].item()}
    finding = f"The classifier has a topic bias on {len(biased)} of {len(costs)} sets of labels."
    if len(known) < len(costs):
        finding += f" On {len(costs) - len(known)} there is no verdict."
    if biased:
        finding += f" In F1, a score out of 100, a new topic itself costs it {_each(biased)}."
    return Section("What the corpus is about", [finding], blocks, TOPIC_QUESTION)


def _each(effects: Mapping[Link, Estimate]) -> str:
    """Of many, only the least and the most."""
    said = [f"{effects[name]} points in “{name}”" for name in sorted(effects, key=lambda name: effects[name].value)]
    return listed(said) if len(said) <= NAMED else f"between {said[0]} and {said[-1]}"
