"""The topics themselves: Table 1 of the topic paper."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from emobias.inference.topic_rule import OUTLIER
from emobias.reporting.blocks import TOPIC_PAPER, Section, Table, quoted
from emobias.topics.topics import Topics

WORDS_SHOWN = 10


def topic_name(column: str, names: Sequence[str]) -> pl.Expr:
    """With its number, which still tells topics apart where a figure has to cut their names."""
    numbered = {place: f"{place + 1}. {name}" for place, name in enumerate(names)}
    return pl.col(column).replace_strict(numbered, return_dtype=pl.String)


def topics_section(topics: Topics) -> Section:
    title = "What the corpus is about"
    if topics.note:
        return Section(title, [], [f"There are no topics to study. {topics.note}"])
    sizes, outliers = np.bincount(topics.of_text[topics.of_text != OUTLIER]), int((topics.of_text == OUTLIER).sum())
    summary = (
        f"A topic is a group of texts about the same thing. The {len(topics.of_text):,} texts fall into {len(sizes)} "
        f"topics of {sizes.mean():.0f} texts on average (standard deviation {sizes.std():.0f}). {outliers:,} texts "
        f"({outliers / len(topics.of_text):.0%}) fit none well."
    )
    if topics.stability is not None:
        summary += (
            f" Runs with other random seeds agree on the grouping at {topics.stability:.2f}, where 1 is the same and 0 "
            "is chance (adjusted Rand index)."
        )
    rows = [
        [
            f"{place + 1}. {name}",
            int(sizes[place]),
            *topics.persistence[place : place + 1],
            ", ".join(topics.words[place][:WORDS_SHOWN]),
        ]
        for place, name in enumerate(topics.names)
    ]
    header = ["topic", "texts", *(["stability"] if topics.persistence else []), "top words"]
    caption = f"The topics (as Table 1 in {TOPIC_PAPER})."
    if topics.persistence:
        caption += " Stability is a topic's overlap with its nearest match under other seeds, from 0 to 1."
    typical = [
        [name, quoted(text)] for name, texts in zip(topics.names, topics.typical, strict=False) for text in texts
    ]
    examples = Table(
        "Typical texts: those nearest to each topic's centre.",
        ["topic", "text"],
        typical,
        folded=True,
        name="typical-texts",
    )
    return Section(
        title, [], [summary, Table(caption, header, rows, decimals=2, name="topics"), *[examples] * bool(typical)]
    )
