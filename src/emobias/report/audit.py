"""The audit of one layer: the topic paper's heat maps and its Tables 2 and 3, with the verdict and the advice."""

from collections.abc import Sequence

import polars as pl

from emobias.core.estimates import Validation
from emobias.core.frames import estimate_in, where
from emobias.report import figures
from emobias.report.blocks import Block, Figure, Section, Table, listed
from emobias.report.topics import topic_name
from emobias.topics.audit import Audit
from emobias.topics.mitigations import BASELINE, NAMES

MEASURES = {
    "cross_topic": "CrossTopic",
    "in_topic": "InTopic",
    "gap": "gap",
    "against_topic": "against the topic",
    "on_topic": "on the topic",
}
CLASSIFIERS = {"probe": "the probe", "finetune": "the fine-tuned classifier"}
DENSE_LAYER = (
    "Gradient reversal needs a dense layer, which the probe's other rows don't have, so its difference is that "
    "layer's too. A λ of 0 in the sweep shows the layer alone."
)
ADVICE_SHOWN, TEXT_SHOWN = 15, 300


def spoken(method: str) -> str:
    return method.replace("_", " ")


def unaudited_section(layer: str, reason: str, validation: Validation | None) -> Section:
    finding = f"'{layer}' has no topic audit. {reason}"
    if validation:
        finding += (
            f" Its classifier has a validation F1 of {validation.score:.1f}, where the majority class has "
            f"{validation.baseline_score:.1f}."
        )
    return Section(f"Topic bias in {layer}", [finding], [])


def audit_section(layer: str, audit: Audit, names: Sequence[str], texts: Sequence[str], classifier: str) -> Section:
    methods = audit.scores["method"].unique(maintain_order=True).to_list()
    cells = audit.associations.select(
        row=topic_name("topic", names),
        column="class",
        value="npmi",
        text=pl.col("npmi").round(2).cast(pl.String),
        marked="significant",
    )
    plotted = audit.scores.filter(
        pl.col("measure").is_in(["cross_topic", "in_topic", "against_topic"]), pl.col("method") != "majority"
    )
    plotted = plotted.with_columns(
        name=pl.col("method").str.replace("_", " "), group=pl.col("measure").replace(MEASURES)
    )
    blocks: list[Block] = [
        Figure(
            "How far each topic stands in for each label: 0 is independence, and −1 is never together. Outlined cells "
            "pass a permutation test at a false-discovery rate of 5%.",
            figures.heat_map(cells, "topic", "label", "NPMI", signed=True),
        ),
        f"Each topic in turn is left out of training {CLASSIFIERS[classifier]}. CrossTopic is micro-F1 on that topic, "
        "and InTopic on the others. The control leaves out as many texts at random, so its gap is what the smaller "
        "training set alone costs. A text goes against its topic if the two have negative NPMI. These figures "
        "describe this classifier, and no other.",
        *([DENSE_LAYER] if classifier == "probe" and "gradient_reversal" in methods else []),
        Figure("What each method scores.", figures.intervals(plotted, "micro-F1 (%)")),
        _measures_table("Micro-F1 (Table 2 of the paper).", audit.scores, methods),
        *_mitigation_tables(audit),
        *(
            _matrix(audit, method, names)
            for method in dict.fromkeys([BASELINE.name, "gradient_reversal", audit.mitigation.name])
            if method in methods
        ),
    ]
    if len(audit.examples):
        said = [method for method in methods if method in (BASELINE.name, *NAMES)]
        rows = [
            [shortened(texts[row["text_id"]]), names[row["topic"]], *(classes(row[name]) for name in ("truth", *said))]
            for row in audit.examples.to_dicts()
        ]
        caption = "Texts of a held-out topic where a mitigation mends the prediction, or breaks it (Table 3)."
        blocks.append(Table(caption, ["text", "topic", "label", *map(spoken, said)], rows, folded=True))
    if len(audit.advice):
        rows = [
            [names[topic], *rest]
            for topic, *rest in audit.advice.select("topic", "class", "texts", "to_halve", "to_close")
            .head(ADVICE_SHOWN)
            .rows()
        ]
        caption = (
            "What to collect: the new texts that would bring a label halfway, or all the way, to its share of the "
            "whole corpus."
        )
        blocks.append(
            Table(caption, ["topic", "label", "texts now", "add to halve the shortfall", "add to close it"], rows)
        )
    findings = [
        _association(layer, audit, names),
        _verdict(layer, audit, CLASSIFIERS[classifier]),
        _mitigation(layer, audit),
    ]
    return Section(f"Topic bias in {layer}", findings, blocks)


def classes(names: Sequence[str]) -> str:
    return ", ".join(names) or "(none)"


def shortened(text: str) -> str:
    return text if len(text) <= TEXT_SHOWN else f"{text[:TEXT_SHOWN]}…"


def _measures_table(caption: str, table: pl.DataFrame, methods: Sequence[str]) -> Table:
    rows = [
        [spoken(method), *(estimate_in(table, method=method, measure=measure) for measure in MEASURES)]
        for method in methods
    ]
    return Table(caption, ["", *MEASURES.values()], rows)


def _mitigation_tables(audit: Audit) -> list[Table]:
    if audit.differences.is_empty():
        return []
    methods = audit.differences["method"].unique(maintain_order=True).to_list()
    tables = [_measures_table("Each mitigation less the baseline.", audit.differences, methods)]
    swept = audit.sweeps.with_columns(method=pl.format("{} at {}", "method", "strength"))
    if swept["method"].n_unique() > len(methods):
        caption = (
            "The sweeps. Above, each held-out topic takes the strength that the other topics' validation texts favour."
        )
        tables.append(_measures_table(caption, swept, swept["method"].unique(maintain_order=True).to_list()))
    return tables


def _matrix(audit: Audit, method: str, names: Sequence[str]) -> Figure:
    cells = where(audit.matrices, method=method).select(
        row=topic_name("held_out", names),
        column=topic_name("tested", names),
        value="f1",
        text=pl.col("f1").round().cast(pl.Int32, strict=False).cast(pl.String).fill_null(""),
        marked=pl.col("held_out") == pl.col("tested"),
    )
    caption = f"Micro-F1 of {spoken(method)} on each topic. The outlined diagonal is CrossTopic."
    return Figure(caption, figures.heat_map(cells, "held-out topic", "tested topic", "F1", signed=False))


def _association(layer: str, audit: Audit, names: Sequence[str]) -> str:
    clear = audit.associations.filter("significant")
    strongest = (
        clear.filter(pl.col("npmi") > 0).sort("npmi", descending=True).head(3).select("topic", "class", "npmi").rows()
    )
    if clear.is_empty():
        return f"No topic is clearly tied to a label of '{layer}'."
    ties = [f"“{names[topic]}” with {label} (NPMI {value:.2f})" for topic, label, value in strongest]
    return f"In '{layer}', {len(clear)} of {len(audit.associations)} topic–label pairs are clearly tied" + (
        f", above all {listed(ties)}." if ties else "."
    )


def _verdict(layer: str, audit: Audit, classifier: str) -> str:
    excess = estimate_in(audit.verdicts)
    cross, inside, majority = (
        estimate_in(audit.scores, method=m, measure=s).value
        for m, s in (("baseline", "cross_topic"), ("baseline", "in_topic"), ("majority", "cross_topic"))
    )
    verdict = "has a topic bias" if audit.verdicts["biased"].item() else "shows no clear topic bias"
    if excess.low > 0 and not audit.verdicts["biased"].item():
        verdict += ", since no topic stands in for a label, though new wording is harder for it"
    return (
        f"On '{layer}', {classifier} {verdict}: a new topic costs it "
        f"{excess} points of F1 beyond the control. It scores {cross:.1f} on new topics and {inside:.1f} on known "
        f"ones; the majority class scores {majority:.1f}."
    )


def _mitigation(layer: str, audit: Audit) -> str:
    if audit.mitigation == BASELINE:
        tried = "No mitigation helped on validation data" if len(audit.differences) else "No mitigation was tried"
        return f"{tried}, so the registered classifier for '{layer}' has none."
    against, inside, cross = (
        estimate_in(audit.differences, method=audit.mitigation.name, measure=m)
        for m in ("against_topic", "in_topic", "cross_topic")
    )
    return (
        f"Validation data favoured {spoken(audit.mitigation.name)}, so the registered classifier for '{layer}' uses "
        f"it. It changes F1 by {against} on texts that go against their topic, {inside} on known topics and {cross} "
        "on new ones."
    )
