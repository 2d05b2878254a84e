"""The texts that divide readers most."""

import polars as pl

from emobias.reporting.blocks import Block, Table, quoted

SHOWN, FOLDED = 5, 30


def divisive_blocks(divisive: pl.DataFrame) -> list[Block]:
    """The first few, taking the questions in turn, and then more of each question, folded."""
    if divisive.is_empty():
        return []
    first = (
        divisive.sort("rank", -pl.col("disagreement"), maintain_order=True)
        .unique("text", keep="first", maintain_order=True)
        .head(SHOWN)
    )
    caption = "The texts that divide readers most."
    more = "More texts that divide readers. They are ranked by the variance of their answers, allowing for few readers."
    divisive = divisive.filter(pl.col("rank") <= max(1, FOLDED // divisive["question"].n_unique()))
    return [
        _table(caption, first, "most-divisive-texts", False),
        *[_table(more, divisive, "divisive-texts", True)] * (len(divisive) > len(first)),
    ]


def _table(caption: str, texts: pl.DataFrame, name: str, folded: bool) -> Table:
    rows = [
        [
            quoted(text),
            question,
            readers,
            ", ".join(f"{one}\N{NO-BREAK SPACE}({count:,})" for one, count in zip(*spread, strict=True)),
        ]
        for text, question, readers, *spread in texts.select("text", "question", "readers", "answers", "counts").rows()
    ]
    return Table(
        caption, ["text", "question", "readers", "answers (readers who gave each)"], rows, folded=folded, name=name
    )
