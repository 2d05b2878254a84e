"""The single answers, without anything that tells who gave them."""

import polars as pl

from emobias.corpus.tables import Corpus
from emobias.curation.frames import in_file_order, parts_of_texts, side_by_side, text_columns
from emobias.inference.label_model import CLASS_SEPARATOR

PAIR = ["text_id", "reader_id"]


def answers_frame(corpus: Corpus) -> pl.DataFrame:
    """A row for each reader and text, and a column for each question."""
    ratings, schema = corpus.ratings, corpus.schema
    # Until the end, columns are called by their places, since a question may have any name.
    table = pl.DataFrame({"text_id": ratings.texts, "reader_id": ratings.readers}).cast(pl.Int32)
    table = table.with_columns(
        *(pl.Series(str(at), own).fill_nan(None) for at, own in enumerate(ratings.values.T)), turn=pl.lit(0, pl.Int64)
    )
    for at, layer in enumerate(schema.layers, len(schema.dimensions)):
        votes = corpus.votes.filter(layer=layer.name).select(
            *PAIR, pl.col("classes").list.join(CLASS_SEPARATOR).alias(str(at)), turn=pl.int_range(pl.len()).over(PAIR)
        )
        table = table.join(votes, [*PAIR, "turn"], "full", nulls_equal=True, coalesce=True)
    places = in_file_order(corpus, corpus.texts.select("text_id")).with_row_index("place")
    table = table.join(places, "text_id").join(_pseudonyms(corpus), "reader_id", "left")
    table = table.join(corpus.split, PAIR, "left", nulls_equal=True).sort("place", "pseudonym", "turn")
    return side_by_side(
        [
            *(column.gather(table["text_id"]) for column in text_columns(corpus)),
            table["pseudonym"].alias(schema.reader_column or "reader"),
            *(table[str(at)].alias(name) for at, name in enumerate(schema.questions)),
            *[table["part"].fill_null(parts_of_texts(corpus).gather(table["text_id"]))] * bool(len(corpus.split)),
        ]
    )


def _pseudonyms(corpus: Corpus) -> pl.DataFrame:
    """Numbered by a hash of their answers. The order of ids, or of the file's rows, could say who is who."""
    each = pl.struct("text_id", pl.col("question").to_physical(), "value").hash()
    readers = corpus.answers.drop_nulls("reader_id").group_by("reader_id").agg(order=each.bitwise_xor())
    number = pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(len(str(len(readers))))
    return readers.sort("order", "reader_id").select("reader_id", pseudonym="r" + number)
