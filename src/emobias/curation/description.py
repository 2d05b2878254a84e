"""What a corpus holds, in counts."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from emobias.corpus.columns import Columns
from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.majority import count_ties, majority_labels


def describe(corpus: Corpus) -> dict[str, Any]:
    means = dict(corpus.answers.group_by("question").agg(pl.col("value").mean()).rows())
    layers, named = corpus.schema.layers, corpus.votes.drop_nulls("reader_id")
    won = {layer.name: _counts(majority_labels(corpus.votes, layer), layer) for layer in layers}
    return {
        **corpus.counts,
        "means": {dimension.name: means.get(dimension.name) for dimension in corpus.schema.dimensions},
        "labels": {name: {key: count for key, count in own.items() if count} or own for name, own in won.items()},
        "vote_counts": {
            layer.name: _counts(votes, layer) for layer in layers if len(votes := named.filter(layer=layer.name))
        },
        "tied": count_ties(corpus),
        "dropped": corpus.origin.dropped,
        "languages": corpus.languages,
        "demographics": corpus.demographics["field"].unique().sort().to_list(),
        "simulated": corpus.origin.simulated,
    }


def _counts(table: pl.DataFrame, layer: Layer) -> dict[str, int]:
    counts = dict(table["classes"].explode().value_counts().rows())
    return {name: counts.get(name, 0) for name in layer.classes}


def answers_hash(corpus: Corpus, columns: Columns) -> str:
    """Of the texts and these answers, whatever the order or the layout of the file."""
    digest, answers = _texts_digest(corpus), corpus.numbers(columns)
    digest.update(repr(columns.scales).encode())
    for array in (answers.readers.astype(np.int32), answers.texts.astype(np.int32), answers.values):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def labels_hash(corpus: Corpus, labels: Mapping[str, pl.DataFrame]) -> str:
    """The same, of the texts' labels on each layer."""
    whole = pl.concat(own.select("text_id", pl.lit(name).alias("layer"), "classes") for name, own in labels.items())
    digest = _texts_digest(corpus)
    digest.update(whole.sort("text_id", "layer").write_ndjson().encode())
    return digest.hexdigest()


def _texts_digest(corpus: Corpus) -> Any:
    return hashlib.sha256(corpus.texts.select("text").write_csv().encode())
