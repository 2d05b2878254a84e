"""Readers and topics together."""

from collections.abc import Sequence

import polars as pl

from emobias.core.estimates import Unmeasured
from emobias.core.frames import estimate_in
from emobias.readers.joined import Joined
from emobias.reporting import figures
from emobias.reporting.blocks import READER_QUESTION, Block, Figure, Section, Table, listed, signed
from emobias.reporting.reader_findings import helps
from emobias.reporting.topics import topic_name

SOURCES = {
    "topic": "the topic",
    "text": "the text within its topic",
    "reader": "the reader",
    "reader × topic": "a reader's taste in topics",
}


def joined_section(joined: Joined, names: Sequence[str], answer: str = "rating") -> Section:
    gain = estimate_in(joined.new_topics, topic=None)
    if isinstance(gain, Unmeasured):
        finding = f"Whether knowing the reader helps on a new topic can't be measured. {gain.reason}"
    else:
        finding = (
            f"On a new topic, knowing the reader {helps(gain)}. Past {answer}s on texts of other topics change R² by "
            f"{signed(gain)} points."
        )
    bars = joined.variance.drop_nulls("share").select(name="dimension", group="source", value="share")
    blocks: list[Block] = [
        _shares(joined.variance, answer),
        Figure(
            f"What the {answer}s vary with, over the texts that have a topic.",
            figures.stacked_bars(bars, "% of variance"),
            "sources-of-variance",
        ),
    ]
    if len(joined.divisive_topics):
        blocks.append(
            figures.of_measured(
                f"Which topics divide readers: the standard deviation of a text's {answer}s, averaged over the topic.",
                joined.divisive_topics.sort("value", descending=True).with_columns(name=topic_name("topic", names)),
                lambda rows: figures.intervals(rows, "topic", f"standard deviation of {answer}s", decimals=2),
                "divisive-topics",
            )
        )
    rows = [
        ["all" if topic is None else names[topic], alone, personal, estimate_in(joined.new_topics, topic=topic)]
        for topic, alone, personal in joined.new_topics.select("topic", "text_alone", "with_history").rows()
    ]
    caption = "R² for new readers on a topic that neither the training data nor their history has."
    blocks.append(
        Table(caption, ["held-out topic", "text alone", "with a history", "gain"], rows, name="r2-on-new-topics")
    )
    return Section("Readers and topics together", [finding], [], READER_QUESTION, blocks)


def _shares(variance: pl.DataFrame, answer: str) -> str:
    shares = dict(variance.group_by("source").agg(pl.col("share").mean()).rows())
    known = [f"{name} {shares[source]:.0f}%" for source, name in SOURCES.items() if shares[source] is not None]
    unknown = [name for source, name in SOURCES.items() if shares[source] is None]
    sentences = (
        [f"Shares of the variance in {answer}s, as means over the dimensions and without intervals: {listed(known)}."]
        if known
        else []
    )
    if unknown:
        sentences.append(
            f"The share of {listed(unknown)} can't be measured, since too few {answer}s have just that in common."
        )
    return " ".join(sentences)
