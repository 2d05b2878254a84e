"""How far each topic stands in for each label, and the texts behind each pair."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import polars as pl

from emobias.reporting import figures
from emobias.reporting.audit_findings import share_of_topic
from emobias.reporting.blocks import Block, Figure, Table, quoted
from emobias.reporting.topics import topic_name
from emobias.topics.audit import Audit

# The same for every corpus, so that a weak tie looks pale.
NPMI_COLOURS = (-0.6, 0.6)
HEADER = ("topic", "label", "NPMI", "clear tie", "texts", "share of the topic", "share over all topics")
WHAT_TIES_REST_ON = (
    "A tie is clear if it passes a permutation test at a false-discovery rate of 5%, and the findings rest on that "
    "test. It allows for the number of cells, so a cell may fail although the interval of its share leaves out the "
    "share over all topics."
)


def association_blocks(layer: str, audit: Audit, names: Sequence[str]) -> list[Block]:
    def anchor(cell: dict[str, Any]) -> str:
        """An id can't hold every name."""
        return "texts-" + sha256(repr((layer, cell["topic"], cell["class"])).encode()).hexdigest()[:10]

    cells = audit.associations.filter(pl.col("topic_texts") > 0).with_columns(
        row=topic_name("topic", names), column="class", value="npmi", marked="significant"
    )
    rows = [
        [
            *(cell[key] for key in ("row", "class", "npmi")),
            "yes" if cell["significant"] else "no",
            cell["texts"],
            share_of_topic(cell),
            f"{cell['corpus_share']:.0%}",
        ]
        for cell in cells.to_dicts()
    ]
    samples = audit.samples.with_columns(row=topic_name("topic", names)).to_dicts() if len(audit.samples) else []
    links = [anchor(cell) if cell["texts"] and samples else "" for cell in cells.to_dicts()]
    caption = (
        "How far each topic stands in for each label. Orange pairs meet more often than chance and blue pairs less, on "
        "a scale from −1, never together, to 1, always (normalised pointwise mutual information, NPMI). Outlined "
        f"cells ({cells['significant'].sum()} of {len(cells)}) are clear "
        f"ties.{' Click a cell to read its texts.' * bool(samples)}"
    )
    drawing = figures.heat_map(cells, Table("", HEADER, rows, decimals=2, anchors=links), NPMI_COLOURS)
    texts = Table(
        "Texts of each topic and label: up to three, drawn at random.",
        ["topic", "label", "text"],
        [[one["row"], one["class"], quoted(one["text"])] for one in samples],
        folded=True,
        name="texts-by-topic-and-label",
        anchors=[*map(anchor, samples)],
    )
    nearest = " A text that fits no topic well counts in the nearest." * audit.is_pooled
    return [Figure(caption, drawing, "topic-label-ties"), *[texts] * bool(samples), WHAT_TIES_REST_ON + nearest]
