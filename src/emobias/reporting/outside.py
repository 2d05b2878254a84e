"""The audit of someone else's classifier."""

from collections.abc import Sequence

from emobias.core.estimates import Unmeasured
from emobias.core.frames import estimate_in
from emobias.reporting import figures
from emobias.reporting.audit import classes
from emobias.reporting.blocks import TOPIC_QUESTION, Block, Section, Table, compared, quoted, signed
from emobias.reporting.topics import topic_name
from emobias.topics.outside import OutsideAudit


def outside_sections(audits: OutsideAudit, names: Sequence[str]) -> list[Section]:
    classifiers = audits.scores["classifier"].unique(maintain_order=True)
    return [_section(name, audits.part("classifier", name), names) for name in classifiers]


def _section(name: str, audit: OutsideAudit, names: Sequence[str]) -> Section:
    overall = estimate_in(audit.scores, measure="overall")
    if isinstance(overall, Unmeasured):
        return Section(name, [f"Your classifier ({name}) can't be scored. {overall.reason}"], [], TOPIC_QUESTION)
    if audit.topics.is_empty():
        return Section(name, [f"Your classifier ({name}) has an F1 of {overall}."], [], TOPIC_QUESTION)
    against, shortcut = (estimate_in(audit.scores, measure=measure) for measure in ("against_topic", "shortcut"))
    if isinstance(shortcut, Unmeasured):
        finding = f"Your classifier ({name}) gets no verdict on topics. {shortcut.reason} Its F1 is {overall}."
    else:
        does = compared(shortcut, "worse", "better", "neither clearly better nor worse")
        finding = (
            f"Your classifier ({name}) does {does} on texts whose label is rare in their topic. "
            f"Its F1 is {against} on those and {overall} overall. Other "
            f"texts with the same labels differ from them by {signed(shortcut)} points."
        )
    rows = [
        [quoted(text), names[topic], classes(truth), classes(said)]
        for _, text, topic, truth, said in audit.examples.rows()
    ]
    blocks: list[Block] = [
        "If the classifier was trained on these texts, every figure flatters it.",
        figures.of_measured(
            "Micro-F1 on each topic.",
            audit.topics.with_columns(name=topic_name("topic", names)),
            lambda rows: figures.intervals(rows, "topic", "micro-F1 (%)"),
            "f1-by-topic",
        ),
        Table(
            "The mistakes that follow the topic most.",
            ["text", "topic", "label", "predicted"],
            rows,
            folded=True,
            name="mistakes",
        ),
    ]
    return Section(f"Your classifier: {name}", [finding], blocks, TOPIC_QUESTION, subject=name)
