"""The plan of what to collect, and whether it beat chance when it was replayed."""

from collections.abc import Sequence

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import estimate_in, where
from emobias.reporting.blocks import TOPIC_QUESTION, Block, Section, Table, compared, signed
from emobias.topics.audit import Audit
from emobias.topics.collecting import DIFFERENCE

TITLE = "What to collect"
MEASURES = {"against_topic": "F1 against the topic", "in_topic": "F1 overall"}


def plan_section(layer: str, audit: Audit, names: Sequence[str]) -> Section:
    title = f"{TITLE} for {layer}"
    if audit.advice.is_empty():
        return Section(title, [], [])
    rows = [[names[topic], *rest] for topic, *rest in audit.advice.select("topic", "class", "texts", "add").rows()]
    caption = f"A plan for {audit.advice['add'].sum():,} new texts. audit.budget sets their number."
    blocks: list[Block] = [Table(caption, ["topic", "label", "texts now", "add"], rows, name="collection-plan")]
    if len(audit.replay):
        rows = [
            [
                way,
                where(audit.replay, way=way)["association"][0],
                *(estimate_in(audit.replay, way=way, measure=one) for one in MEASURES),
            ]
            for way in audit.replay["way"].unique(maintain_order=True)
        ]
        caption = (
            "The plan, replayed. A classifier is trained on a fifth of the corpus, which grows by the same share from "
            "hidden texts, at random or by its own plan. It is tested on other texts."
        )
        blocks.append(
            Table(
                caption,
                ["texts added", "% of the labels that topics explain", *MEASURES.values()],
                rows,
                name="collection-replay",
            )
        )
    return Section(title, [_finding(layer, audit, names)], [], TOPIC_QUESTION, blocks, layer)


def gain_against_the_topic(audit: Audit) -> Estimate | Unmeasured:
    """Of the plan over texts at random, in the replay."""
    return (
        estimate_in(audit.replay, way=DIFFERENCE, measure="against_topic")
        if len(audit.replay)
        else Unmeasured("There was no replay.")
    )


def _finding(layer: str, audit: Audit, names: Sequence[str]) -> str:
    first = audit.advice.row(0, named=True)
    finding = (
        f"{audit.advice['add'].sum():,} chosen texts would loosen the tie between topics and '{layer}'. Topics explain "
        f"{first['association_now']:.0f}% of its labels now, and would explain {first['association_after']:.0f}%. The "
        f"plan starts with {first['add']:,} about “{names[first['topic']]}” that are '{first['class']}'."
    )
    if audit.replay.is_empty():
        return f"{finding} Whether that would help a classifier wasn't measured."
    against, overall = (estimate_in(audit.replay, way=DIFFERENCE, measure=one) for one in MEASURES)
    assert isinstance(overall, Estimate)
    if not isinstance(against, Estimate):
        return (
            f"{finding} In a replay, F1 changed by {signed(overall)} beside adding texts at random. Too few texts go "
            "against their topic to show a gain there."
        )
    standing = compared(against, "beat", "lost to", "didn't clearly beat")
    return (
        f"{finding} In a replay, it {standing} adding texts at random: F1 changed by {signed(against)} where the label "
        f"is rare in its topic, and by {signed(overall)} overall."
    )
