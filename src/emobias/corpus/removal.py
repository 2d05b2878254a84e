"""A corpus without some of its readers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from emobias.corpus.assemble import UNUSED_TEXT
from emobias.corpus.tables import Corpus

LEFT_OUT = "answer of a reader who was left out"


def without_readers(corpus: Corpus, readers: Sequence[int], reason: str = LEFT_OUT) -> Corpus:
    """The texts that nobody else answered go too, and the ids close up."""
    theirs = pl.col("reader_id").is_in(list(readers)).fill_null(False)
    texts = corpus.texts["text_id"].filter(
        corpus.texts["text_id"].is_in(corpus.answers.filter(~theirs)["text_id"].implode())
    )
    kept = {"reader_id": corpus.readers.filter(~theirs)["reader_id"], "text_id": texts}

    def renumbered(table: pl.DataFrame) -> pl.DataFrame:
        for column in kept.keys() & table.columns:
            places = pl.int_range(len(kept[column]), dtype=pl.Int32, eager=True)
            table = table.filter(pl.col(column).is_in(kept[column].implode()).fill_null(True))
            table = table.with_columns(pl.col(column).replace(kept[column], places))
        return table

    lost = {
        reason: corpus.answers.filter(theirs).n_unique(["reader_id", "text_id"]),
        UNUSED_TEXT: len(corpus.texts) - len(texts),
    }
    origin = corpus.origin.model_copy(update={"dropped": dict(Counter(corpus.origin.dropped) + Counter(lost))})
    # A copy has none of the cached frames.
    tables = {name: renumbered(one) for name, one in vars(replace(corpus)).items() if isinstance(one, pl.DataFrame)}
    return replace(corpus, origin=origin, **tables)  # type: ignore[arg-type]
