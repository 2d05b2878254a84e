"""A corpus as a folder of Parquet tables."""

import hashlib
from pathlib import Path

import polars as pl

from emobias.core.stored import restore, store
from emobias.corpus import tables
from emobias.corpus.schema import Schema
from emobias.corpus.tables import Corpus, Origin


def contract(schema: Schema) -> dict[str, pl.Schema]:
    return {
        "texts": tables.TEXTS,
        "ratings": tables.ratings_schema(len(schema.dimensions)),
        "readers": tables.READERS,
        "demographics": tables.DEMOGRAPHICS,
        "labels": tables.LABELS,
        "predictions": tables.PREDICTIONS,
        "translations": tables.TRANSLATIONS,
    }


def write_corpus(corpus: Corpus, folder: Path) -> None:
    store((corpus.schema, corpus.origin), tuple[Schema, Origin], folder / "corpus")
    for name in contract(corpus.schema):
        getattr(corpus, name).write_parquet(folder / f"{name}.parquet")


def read_corpus(folder: Path) -> Corpus:
    schema, origin = restore(tuple[Schema, Origin], folder / "corpus")
    return Corpus(
        schema, origin=origin, **{name: pl.read_parquet(folder / f"{name}.parquet") for name in contract(schema)}
    )


def content_hash(corpus: Corpus, table: str) -> str:
    """Of the texts and their ratings or labels, whatever the order or the layout of the file."""
    digest = hashlib.sha256(corpus.texts.select("text").write_csv().encode())
    if table == "ratings":
        digest.update(repr(corpus.schema.dimensions).encode())
        for array in (
            corpus.ratings["reader_id"].to_numpy(),
            corpus.ratings["text_id"].to_numpy(),
            corpus.rating_values(),
        ):
            digest.update(array.tobytes())
    else:
        digest.update(corpus.labels.drop("row").write_ndjson().encode())
    return digest.hexdigest()
