"""The audit of one layer: the topic paper's heat maps and its Tables 2 and 3, with the verdict."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from emobias.core.frames import estimate_in
from emobias.core.validation import Validation
from emobias.reporting import figures
from emobias.reporting.associations import association_blocks
from emobias.reporting.audit_findings import audit_findings
from emobias.reporting.blocks import (
    TOPIC_PAPER,
    TOPIC_QUESTION,
    Block,
    Figure,
    Section,
    Table,
    listed,
    quoted,
    spoken,
)
from emobias.reporting.topics import topic_name
from emobias.topics.audit import MIN_TEXTS, Audit
from emobias.topics.classifiers.probe import Probe
from emobias.topics.controls import LABEL_CONTROL, SIZE_CONTROL
from emobias.topics.mitigation import BASELINE
from emobias.topics.mitigations import NAMES, mitigation
from emobias.topics.verdict import FEWER_TEXTS, LABEL_MIX, TOPIC_ITSELF

MEASURES = {
    "cross_topic": "new topic",
    "in_topic": "known topics",
    "gap": "gap",
    "against_topic": "against the topic",
    "on_topic": "the other texts",
    "shortcut": "shortcut",
}
GAP_PARTS = {
    FEWER_TEXTS: (
        "fewer texts",
        "The control's gap. Known topics, too, are scored without one topic's texts.",
    ),
    LABEL_MIX: ("another mix of labels", "What is left of the gap."),
    TOPIC_ITSELF: ("the topic itself", "The label control less the baseline, both on the same texts."),
}
DENSE_LAYER = (
    "Gradient reversal needs a dense layer, which the probe's other rows don't have, so its difference is that "
    "layer's too. A strength of 0 shows the layer alone."
)
POOLED = (
    "The texts are cut into topics several times over, unless the topics are your own, and each topic in turn is left "
    "out of training. A new topic's score pools all the texts and draws, and its interval allows for both. For known "
    "topics, as many texts are left out at random."
)
POOLED_CONTROL = "The label control leaves out as many texts as a topic has, with the same labels, from any topic."
BY_THE_PAPER = (
    "Each topic in turn is left out of its training, and it is scored on that new topic and on the known ones."
)
PAPERS_CONTROLS = (
    "The control leaves out as many texts as the topic has, at random, and the label control as many with the same "
    "labels."
)


def title_of(layer: str) -> str:
    return f"Topic bias in {layer}"


def unaudited_section(layer: str, reason: str, validation: Validation | None) -> Section:
    finding = f"'{layer}' has no topic audit. {reason}"
    if validation and not validation.shortfall:
        finding += (
            f" Its classifier has an F1 of {validation.score:.1f} on validation data, {validation.lead} points above "
            "always giving the commonest answer."
        )
    return Section(title_of(layer), [finding], [], TOPIC_QUESTION)


def audit_section(layer: str, audit: Audit, names: Sequence[str], classifier: str, merged: str = "") -> Section:
    """`merged` says which of the source's classes were merged or renamed."""
    methods = audit.scores["method"].unique(maintain_order=True).to_list()
    plotted = audit.scores.filter(
        pl.col("measure").is_in(["cross_topic", "in_topic", "against_topic"]),
        ~pl.col("method").is_in(["majority", SIZE_CONTROL, LABEL_CONTROL]),
    )
    plotted = plotted.with_columns(
        name=pl.col("method").str.replace("_", " "), group=pl.col("measure").replace(MEASURES)
    )
    mitigations = [f"{spoken(name).capitalize()} {mitigation(name).does}." for name in NAMES if name in methods]
    how, controls = (POOLED, POOLED_CONTROL) if audit.is_pooled else (BY_THE_PAPER, PAPERS_CONTROLS)
    blocks: list[Block] = [
        *filter(None, [merged]),
        *association_blocks(layer, audit, names),
        *(
            f"“{names[topic]}” has fewer than {MIN_TEXTS} labelled texts or groups of them, so its ties aren't tested."
            for topic in audit.associations.filter(topic_texts=0)["topic"].unique(maintain_order=True)
        ),
    ]
    details: list[Block] = [
        f"The classifier is {classifier}; these figures describe it, and no other. {how} The gap is the "
        "difference. A text goes against its topic if its label is clearly rarer there than in the corpus. The "
        "shortcut is how much lower such texts score than other texts with the same labels. Micro-F1 is F1 over all "
        "texts at once: with one label to a text, the percentage that are right.",
        " ".join(
            [
                f"The baseline is the classifier as it is, and majority always gives the commonest answer. {controls}",
                *mitigations,
            ]
        ),
        Table(
            "The baseline's gap in its parts. Only the last can be a topic bias, and the verdict rests on its "
            "interval.",
            ["part", "points of F1", "how it is measured"],
            [
                [name, estimate_in(audit.gap_parts, part=part), said]
                for part, (name, said) in GAP_PARTS.items()
                if part in audit.gap_parts["part"]
            ],
            name="gap-parts",
        ),
        figures.of_measured(
            "What each method scores.",
            plotted,
            lambda rows: figures.intervals(rows, "method", "micro-F1 (%)"),
            "f1-by-method",
        ),
        _measures_table(
            f"Micro-F1 of each method (as Table 2 in {TOPIC_PAPER}, where a new topic is CrossTopic and known topics "
            "are InTopic).",
            audit.scores,
            "all-scores",
        ),
        *_mitigation_tables(audit),
        *([DENSE_LAYER] if classifier == Probe.description and "gradient_reversal" in methods else []),
        *_matrices(audit, names),
    ]
    if len(audit.examples):
        details.append(_examples(audit.examples, names))
    findings = audit_findings(layer, audit, names)
    if classifier == Probe.description and audit.chosen.name == "gradient_reversal":
        findings[-1] += " The change includes that of a dense layer, which this mitigation needs."
    return Section(title_of(layer), findings, blocks, TOPIC_QUESTION, details, layer)


def classes(names: Sequence[str]) -> str:
    return ", ".join(names) or "(none)"


def _measures_table(caption: str, table: pl.DataFrame, name: str) -> Table:
    rows = [
        [spoken(method), *(estimate_in(table, method=method, measure=measure) for measure in MEASURES)]
        for method in table["method"].unique(maintain_order=True)
    ]
    return Table(caption, ["method", *MEASURES.values()], rows, name=name)


def _mitigation_tables(audit: Audit) -> list[Table]:
    if audit.differences.is_empty():
        return []
    changes = (
        "What each mitigation changes: its micro-F1 less the baseline's. These are from the texts that took no part in "
        "choosing one, so they differ a little from the table above."
    )
    if audit.sweeps.n_unique(["method", "strength"]) == audit.sweeps["method"].n_unique():
        return [_measures_table(changes, audit.differences, "mitigation-changes")]
    sweeps = (
        "Each mitigation at each strength. In the table of all methods, each training takes the strength that its own "
        "validation texts favour."
    )
    return [
        _measures_table(caption, table.with_columns(method=pl.format("{} at {}", "method", "strength")), name)
        for caption, table, name in (
            (changes, audit.differences, "mitigation-changes"),
            (sweeps, audit.sweeps, "mitigation-sweeps"),
        )
    ]


def _examples(examples: pl.DataFrame, names: Sequence[str]) -> Table:
    def changes(row: dict[str, Any]) -> str:
        """In one column, since a column for each mitigation doesn't fit a page."""
        methods: dict[str, list[str]] = {}
        for name in NAMES:
            if row.get(name) not in (None, row[BASELINE.name]):
                methods.setdefault(_change(row[BASELINE.name], row[name]), []).append(spoken(name))
        return "; ".join(f"{listed(who)}: {said}" for said, who in methods.items())

    rows = [
        [
            quoted(row["text"]),
            names[row["topic"]],
            classes(row["truth"]),
            classes(row[BASELINE.name]),
            changes(row),
        ]
        for row in examples.to_dicts()
    ]
    caption = (
        f"Texts of a new topic where a mitigation mends the prediction, or breaks it (as Table 3 in {TOPIC_PAPER})."
    )
    return Table(
        caption,
        ["text", "topic", "label", "baseline", "mitigations that differ"],
        rows,
        folded=True,
        name="changed-predictions",
    )


def _change(before: Sequence[str], after: Sequence[str]) -> str:
    """Of several labels, only those that change."""
    if len(before) == len(after) == 1:
        return after[0]
    added = [f"adds {name}" for name in after if name not in before]
    return ", ".join(added + [f"drops {name}" for name in before if name not in after])


def _matrices(audit: Audit, names: Sequence[str]) -> list[Figure]:
    shown = [BASELINE.name, "gradient_reversal", audit.chosen.name]
    cells = audit.matrices.filter(pl.col("method").is_in(shown)).with_columns(
        row=topic_name("held_out", names),
        column=(pl.col("tested") + 1).cast(pl.String),
        value="f1",
        marked=pl.col("held_out") == pl.col("tested"),
    )
    headers = {"row": "topic left out", "column": "topic tested, by number", "value": "micro-F1 (%)"}
    # One scale, so that a colour means the same for every method.
    scores = cells["f1"]
    domain = (min(scores, default=0), max(scores, default=100))
    return [
        Figure(
            f"Micro-F1 of {spoken(method)} on each topic. Each row is a classifier trained without one topic, and its "
            "outlined cell is the score on that topic."
            + " This is by the paper's protocol, which trains on fewer texts than the tables above."
            * audit.is_pooled,
            figures.heat_map(own, figures.values_of(own, headers, decimals=0), domain),
            f"topic-by-topic-{method}",
        )
        for (method,), own in cells.group_by("method", maintain_order=True)
    ]
