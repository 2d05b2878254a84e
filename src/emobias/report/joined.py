"""Readers and topics together."""

from collections.abc import Sequence

import polars as pl

from emobias.core.frames import estimate_in
from emobias.readers.joined import Joined
from emobias.report import figures
from emobias.report.blocks import READER_QUESTION, Block, Figure, Section, Table, signed
from emobias.report.reader_findings import helps
from emobias.report.topics import topic_name


def joined_section(joined: Joined, names: Sequence[str]) -> Section:
    shares = dict(joined.variance.group_by("source").agg(pl.col("share").fill_nan(None).mean().fill_null(0)).rows())
    gain = estimate_in(joined.new_topics, topic=None)
    finding = (
        f"On a new topic, knowing the reader {helps(gain)}. Past ratings of texts on other topics change R² by "
        f"{signed(gain)} points."
    )
    bars = joined.variance.select(name="dimension", group="source", value="share")
    blocks: list[Block] = [
        f"Of the variance in ratings, the topic explains {shares['topic']:.0f}%, the text {shares['text']:.0f}% more, "
        f"the reader {shares['reader']:.0f}% and a reader's taste in topics {shares['reader × topic']:.0f}%. These "
        "shares are means over the dimensions, and have no intervals.",
        Figure(
            "What the ratings vary with, over the texts that have a topic.", figures.stacked_bars(bars, "% of variance")
        ),
    ]
    if len(joined.divisive_topics):
        topics = joined.divisive_topics.sort("value", descending=True).with_columns(name=topic_name("topic", names))
        blocks.append(
            Figure(
                "Which topics divide readers: the standard deviation of a text's ratings, averaged over the topic.",
                figures.intervals(topics, "standard deviation of ratings", decimals=2),
            )
        )
    rows = [
        ["all" if topic is None else names[topic], alone, personal, estimate_in(joined.new_topics, topic=topic)]
        for topic, alone, personal in joined.new_topics.select("topic", "text_alone", "with_history").rows()
    ]
    caption = "R² for new readers on a topic that neither the training data nor their history has."
    blocks.append(Table(caption, ["held-out topic", "text alone", "with a history", "gain"], rows))
    return Section("Readers and topics together", [finding], blocks, READER_QUESTION)
