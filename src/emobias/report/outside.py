"""The audit of someone else's classifier."""

from collections.abc import Sequence

from emobias.core.frames import estimate_in
from emobias.report import figures
from emobias.report.audit import classes, shortened
from emobias.report.blocks import TOPIC_QUESTION, Block, Figure, Section, Table, compared
from emobias.report.topics import topic_name
from emobias.topics.outside import OutsideAudit


def outside_sections(audits: OutsideAudit, names: Sequence[str], texts: Sequence[str]) -> list[Section]:
    classifiers = audits.scores["classifier"].unique(maintain_order=True) if len(audits.scores) else ()
    return [_section(name, audits.part("classifier", name), names, texts) for name in classifiers]


def _section(name: str, audit: OutsideAudit, names: Sequence[str], texts: Sequence[str]) -> Section:
    overall, on, against, difference = (
        estimate_in(audit.scores, measure=m) for m in ("overall", "on_topic", "against_topic", "difference")
    )
    if audit.topics.is_empty():
        return Section(name, [f"Your classifier ({name}) has an F1 of {overall}."], [], TOPIC_QUESTION)
    finding = (
        f"Your classifier ({name}) does {compared(difference, 'worse', 'better', 'neither clearly better nor worse')} "
        f"on texts whose label is unusual for their topic. Its F1 is {against} on those, {on} on the others, and "
        f"{overall} overall."
    )
    rows = [
        [shortened(texts[text]), names[topic], classes(truth), classes(said)]
        for text, topic, truth, said in audit.examples.rows()
    ]
    blocks: list[Block] = [
        "Part of any difference on and against the topic is only the labels' base rates. If the classifier was trained "
        "on these texts, every figure flatters it.",
        Figure(
            "Micro-F1 on each topic.",
            figures.intervals(audit.topics.with_columns(name=topic_name("topic", names)), "micro-F1 (%)"),
        ),
        Table("The mistakes that follow the topic most.", ["text", "topic", "label", "predicted"], rows),
    ]
    return Section(f"Your classifier: {name}", [finding], blocks, TOPIC_QUESTION)
