"""From tables that are keyed as a source keys them to the contract's tables, dropping what the stated rules drop."""

from dataclasses import dataclass, field

import polars as pl

from emobias.corpus import tables
from emobias.corpus.schema import Dimension, Schema
from emobias.corpus.tables import Corpus, Origin

EMPTY_ROW = "empty row"
REPEATED_PAIR = "repeated reader-text pair"
UNUSED_TEXT = "text without a rating or label"


@dataclass(frozen=True)
class Keyed:
    """`key` and `reader` are strings. Tables are in the order of their files."""

    texts: pl.DataFrame
    """key, text, row, and perhaps topic."""
    ratings: pl.DataFrame | None = None
    """reader, key, values (see `pack`), row."""
    demographics: pl.DataFrame | None = None
    """reader, field, value."""
    labels: pl.DataFrame | None = None
    """key, layer, classes, row."""
    predictions: pl.DataFrame | None = None
    """key, layer, classes."""
    translations: pl.DataFrame | None = None
    """key, language, text."""
    dropped: dict[str, int] = field(default_factory=dict)


def pack(*ratings: pl.Expr) -> pl.Expr:
    """The `values` column, from one expression for each dimension."""
    return pl.concat_arr([rating.cast(pl.Float64).fill_null(float("nan")) for rating in ratings]).alias("values")


def assemble(keyed: Keyed, schema: Schema, origin: Origin) -> Corpus:
    """A key that joins to nothing gets a null id, for the gate to report with its row."""
    dropped = dict(keyed.dropped)

    def drop(before: pl.DataFrame, after: pl.DataFrame, reason: str) -> pl.DataFrame:
        dropped[reason] = dropped.get(reason, 0) + len(before) - len(after)
        return after

    no_keys = pl.DataFrame(schema={"key": pl.String, "reader": pl.String})
    ratings = no_keys
    if keyed.ratings is not None:
        rated = pl.any_horizontal(pl.col("values").arr.get(i).is_not_nan() for i in range(len(schema.dimensions)))
        ratings = drop(keyed.ratings, keyed.ratings.filter(rated), EMPTY_ROW)
        ratings, repeats = _merge_pairs(ratings, schema.dimensions)
        dropped[REPEATED_PAIR] = dropped.get(REPEATED_PAIR, 0) + repeats

    used = pl.concat([ratings["key"], (no_keys if keyed.labels is None else keyed.labels)["key"]])
    texts = drop(keyed.texts, keyed.texts.filter(pl.col("key").is_in(used.implode())), UNUSED_TEXT)
    texts = _number_texts(texts, keyed.labels)
    readers = ratings.select("reader").drop_nulls().unique().sort("reader").with_row_index("reader_id")

    def numbered(table: pl.DataFrame | None, columns: pl.Schema, keep_unjoined: bool = False) -> pl.DataFrame:
        if table is None:
            return columns.to_frame()
        for key, ids in (("key", texts.select("key", "text_id").unique("key")), ("reader", readers)):
            if key in table.columns:
                table = table.join(ids, on=key, how="left" if keep_unjoined else "inner")
        order = [name for name in ("reader_id", "text_id", "layer", "field", "language") if name in columns]
        return table.select(pl.col(name).cast(kind) for name, kind in columns.items()).sort(order)

    return Corpus(
        schema=schema,
        origin=origin.model_copy(update={"dropped": {reason: count for reason, count in dropped.items() if count}}),
        texts=texts.select(pl.col(name).cast(kind) for name, kind in tables.TEXTS.items()),
        ratings=numbered(
            None if keyed.ratings is None else ratings, tables.ratings_schema(len(schema.dimensions)), True
        ),
        readers=readers.cast(tables.READERS),
        demographics=numbered(keyed.demographics, tables.DEMOGRAPHICS).drop_nulls("value"),
        labels=numbered(keyed.labels, tables.LABELS, True),
        predictions=numbered(keyed.predictions, tables.PREDICTIONS),
        translations=numbered(keyed.translations, tables.TRANSLATIONS),
    )


def _merge_pairs(ratings: pl.DataFrame, dimensions: tuple[Dimension, ...]) -> tuple[pl.DataFrame, int]:
    """A row for each pair, with its last rating on each dimension; and how often a pair was rated again."""
    pair = ["reader", "key"]
    # Rows without a reader or a text stay apart, for the gate to report.
    split = ratings.select(pl.struct(pair).is_duplicated() & pl.all_horizontal(pl.col(pair).is_not_null())).to_series()
    if not split.any():
        return ratings, 0
    given = {str(place): pl.col("values").arr.get(place).fill_nan(None) for place in range(len(dimensions))}
    # A pair has one row number, so it is that of the rating which the gate will complain of.
    outside = [
        pl.when(~pl.col(name).drop_nulls().last().is_between(dimension.low, dimension.high)).then(
            pl.col("row").filter(pl.col(name).is_not_null()).last()
        )
        for name, dimension in zip(given, dimensions, strict=True)
    ]
    merged = (
        ratings.filter(split)
        .with_columns(**given)
        .group_by(pair)
        .agg(
            pl.col(list(given)).drop_nulls().last(),
            row=pl.coalesce(*outside, pl.col("row").last()),
            repeats=pl.max_horizontal(pl.col(list(given)).count()) - 1,
        )
    )
    packed = merged.with_columns(pack(*map(pl.col, given))).select(ratings.columns)
    return pl.concat([ratings.filter(~split), packed]), int(merged["repeats"].sum())


def _number_texts(texts: pl.DataFrame, labels: pl.DataFrame | None) -> pl.DataFrame:
    if "topic" not in texts.columns:
        texts = texts.with_columns(topic=pl.lit(None, pl.String))
    order = ["text", "topic", "key"]
    if labels is not None:
        # Where rows are their own keys, identical texts are told apart by their labels and not by their places.
        said = pl.col("classes").list.sort().list.join("\t")
        signatures = labels.sort("layer").group_by("key").agg(signature=(pl.col("layer") + said).str.join("\n"))
        texts = texts.join(signatures, on="key", how="left")
        order.insert(2, "signature")
    return texts.sort(order).with_row_index("text_id")
