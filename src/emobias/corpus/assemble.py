"""From tables that are keyed as a source keys them to the contract's tables, dropping what the stated rules drop."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from emobias.corpus import tables
from emobias.corpus.schema import Schema
from emobias.corpus.tables import Corpus, Origin, class_table

EMPTY_ROW = "empty row"
REPEATED_PAIR = "repeated reader-text pair"
UNUSED_TEXT = "text without a rating or label"
PAIR = ["reader_id", "text_id"]
_NO_VOTES = pl.DataFrame(
    schema={"key": pl.String, "reader": pl.String, "layer": pl.String, "classes": pl.List(pl.String), "row": pl.Int32}
)


@dataclass(frozen=True)
class Keyed:
    """`key` and `reader` are strings. Tables are in the order of their files."""

    texts: pl.DataFrame
    """key, text, row, and perhaps topic."""
    ratings: pl.DataFrame | None = None
    """reader, key, values (see `pack`), row; and `dimension`, where `values` has only the one in that place."""
    demographics: pl.DataFrame | None = None
    """reader, field, value."""
    votes: pl.DataFrame | None = None
    """key, layer, classes, row, and perhaps reader."""
    predictions: pl.DataFrame | None = None
    """key, layer, classes."""
    translations: pl.DataFrame | None = None
    """key, language, text."""
    predicted: pl.DataFrame | None = None
    """key, reader, column, value, row."""
    last_parts: pl.DataFrame | None = None
    """key, text."""
    split: pl.DataFrame | None = None
    """key, reader, row, part."""
    groups: pl.DataFrame | None = None
    """key, group."""
    times: pl.DataFrame | None = None
    """key, reader, row, value."""
    dropped: Mapping[str, int] = field(default_factory=dict)


def pack(*ratings: pl.Expr) -> pl.Expr:
    """The `values` column, from one expression for each dimension."""
    return pl.concat_arr([rating.cast(pl.Float64).fill_null(float("nan")) for rating in ratings]).alias("values")


def assemble(keyed: Keyed, schema: Schema, origin: Origin) -> Corpus:
    """A key that joins to nothing gets a null id, for the gate to report with its row."""
    dropped = Counter(keyed.dropped)
    votes = pl.concat([_NO_VOTES, *([] if keyed.votes is None else [keyed.votes])], how="diagonal_relaxed")
    ratings = votes.clear() if keyed.ratings is None else keyed.ratings

    keys, names = (pl.concat([ratings[column], votes[column]]) for column in ("key", "reader"))
    texts = _number_texts(keyed.texts.filter(pl.col("key").is_in(keys.implode())), votes)
    readers = names.drop_nulls().unique().sort().to_frame().with_row_index("reader_id").cast(tables.READERS)

    def with_ids(table: pl.DataFrame) -> pl.DataFrame:
        for key, ids in (("key", texts.select("key", "text_id").unique("key")), ("reader", readers)):
            if key in table.columns:
                table = table.join(ids, on=key, how="left", maintain_order="left").drop(key)
        return table

    def numbered(table: pl.DataFrame | None, columns: pl.Schema) -> pl.DataFrame:
        if table is None:
            return columns.to_frame()
        order = [name for name in columns if name not in ("classes", "value", "text")]
        return _as(with_ids(table).drop_nulls(order[0]), columns).sort(order)

    answers = [vote_answers(with_ids(votes), schema)] if schema.layers else []
    if schema.dimensions:
        given, repeats = _rating_answers(with_ids(ratings), schema)
        answers.insert(0, _as(given, tables.answer_columns(schema)))
        dropped[REPEATED_PAIR] += repeats
    dropped[UNUSED_TEXT] += len(keyed.texts) - len(texts)
    whole = pl.concat(answers).sort(PAIR, maintain_order=True) if len(answers) > 1 else answers[0]

    def of_kept_rows(table: pl.DataFrame | None, columns: pl.Schema) -> pl.DataFrame:
        """Where a pair was answered twice, only the row that counts may speak for it."""
        if table is None:
            return columns.to_frame()
        table = with_ids(table).drop_nulls("text_id").cast({"row": pl.Int32})
        counts = table.join(whole, [*PAIR, "row"], "semi", nulls_equal=True, maintain_order="left")
        kept = pl.concat([table.filter(pl.col("reader_id").is_null()), counts])
        keys = [name for name in columns if name not in ("value", "part")]
        return _as(kept.unique(keys, keep="last").sort(keys), columns)

    return Corpus(
        name="corpus",
        schema=schema,
        origin=origin.model_copy(update={"dropped": dict(+dropped)}),
        texts=_as(texts, tables.TEXTS),
        readers=readers,
        answers=whole,
        demographics=numbered(keyed.demographics, tables.DEMOGRAPHICS).drop_nulls("value"),
        predictions=numbered(keyed.predictions, tables.PREDICTIONS),
        translations=numbered(keyed.translations, tables.TRANSLATIONS),
        predicted=of_kept_rows(keyed.predicted, tables.PREDICTED),
        last_parts=numbered(keyed.last_parts, tables.LAST_PARTS),
        split=of_kept_rows(keyed.split, tables.SPLIT),
        groups=numbered(keyed.groups, tables.GROUPS),
        times=of_kept_rows(keyed.times, tables.TIMES).drop_nulls(),
    )


def _as(table: pl.DataFrame, columns: pl.Schema) -> pl.DataFrame:
    return table.select(pl.col(name).cast(kind) for name, kind in columns.items())


def _rating_answers(ratings: pl.DataFrame, schema: Schema) -> tuple[pl.DataFrame, int]:
    """A pair keeps its last rating on each dimension. Also gives how often a pair was rated again."""
    # Rows without a reader or a text stay apart, for the gate to report.
    repeated = pl.struct(*PAIR, pl.col("^dimension$")).is_duplicated() & pl.all_horizontal(pl.col(PAIR).is_not_null())
    ratings = ratings.sort(PAIR, maintain_order=True).with_columns(repeated=repeated)
    names = pl.Series([one.name for one in schema.dimensions], dtype=tables.answer_columns(schema)["question"])
    stacked = "dimension" in ratings.columns
    places = ratings["dimension"] if stacked else np.tile(np.arange(len(names), dtype=np.uint32), len(ratings))
    answers = ratings.explode("values").rename({"values": "value"}).with_columns(question=names.gather(places))
    answers = answers.filter(pl.col("value").is_not_nan())
    if not ratings["repeated"].any():
        return answers, 0
    again = answers.with_row_index().filter("repeated")
    replaced = again.filter(~pl.struct(*PAIR, "question").is_last_distinct())
    repeats = replaced.group_by(*PAIR, "question").len().group_by(PAIR).agg(pl.col("len").max())["len"].sum()
    return answers.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(replaced["index"].implode())), int(repeats)


def vote_answers(votes: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    chosen = votes.explode("classes", empty_as_null=True).join(class_table(schema), ["layer", "classes"], how="left")
    answers = _as(chosen.rename({"layer": "question"}), tables.answer_columns(schema))
    return answers.sort(*PAIR, "question", "row", "value")


def _number_texts(texts: pl.DataFrame, votes: pl.DataFrame) -> pl.DataFrame:
    if "topic" not in texts.columns:
        texts = texts.with_columns(topic=pl.lit(None, pl.String))
    # Where rows are their own keys, identical texts are told apart by their labels and not by their places.
    said = pl.col("layer") + pl.col("classes").list.sort().list.join("\t")
    signatures = votes.group_by("key").agg(signature=said.sort().str.join("\n"))
    ordered = texts.join(signatures, on="key", how="left").sort("text", "topic", "signature", "key")
    return ordered.with_row_index("text_id")
