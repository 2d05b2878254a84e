"""What must hold of the folds and features before anything is trained."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from emobias.corpus.gates.rules import REBUILD, Rule
from emobias.corpus.tables import Corpus
from emobias.readers.folds import PAST, TEST, Design


def fold_rules(corpus: Corpus, design: Design) -> Iterator[Rule]:
    texts, ratings = corpus.texts.select("text", "row"), design.ratings
    for repeat, split in enumerate(design.splits):
        parts = texts.with_columns(part=split.text_parts)
        file = corpus.origin.files.get("texts", "texts")
        yield Rule(
            file, corpus.schema.text_column, parts["part"], PAST, TEST, "no part in the split", REBUILD, parts["row"]
        )
        sides = parts.select(pl.col("part").n_unique().over("text")).to_series()
        yield Rule(
            file, corpus.schema.text_column, sides, 1, 1, "a text on two sides of the split", REBUILD, parts["row"]
        )
        most = np.zeros(len(ratings), dtype=int)
        for fold in design.folds_of(repeat):
            on_side = [
                np.bincount(ratings.readers[rows], minlength=ratings.reader_count) > 0
                for rows in (fold.by_train_reader, fold.dev, fold.test)
            ]
            most = np.maximum(most, np.sum(on_side, axis=0)[ratings.readers])
        column, file = corpus.schema.reader_column or "reader", corpus.origin.files.get("ratings", "ratings")
        yield Rule(
            file, column, pl.Series(most), 0, 1, "a reader on two sides of a fold", REBUILD, corpus.ratings["row"]
        )
