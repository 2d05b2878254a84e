"""What must hold of the folds and features before anything is trained."""

from collections.abc import Iterator

import numpy as np

from emobias.corpus.gates.rules import Place, Rule, finite_rules
from emobias.corpus.tables import Corpus
from emobias.readers.features import Features
from emobias.readers.splits import PAST, TEST, OwnSplit


def feature_rules(corpus: Corpus, features: Features) -> Iterator[Rule]:
    design, column = features.design(corpus), corpus.schema.text_column
    of_texts = Place(corpus.origin.files.get("texts", "texts"), corpus.texts["row"])
    for repeat, split in enumerate(design.splits):
        folds, readers = design.folds_of(repeat), design.ratings.readers
        if isinstance(split, OwnSplit):
            sides = [np.sum([fold.learned, fold.dev, fold.test], axis=0) for fold in folds]
            yield Place("answers.parquet").holds(
                "answer", np.max(sides, axis=0) <= 1, "an answer on two sides of a fold"
            )
            continue
        yield of_texts.within(column, split.text_parts, (PAST, TEST), "no part in the split")
        yield of_texts.holds(
            column, split.text_parts == split.text_parts[design.groups], "a text on two sides of the split"
        )
        everyone = np.arange(design.ratings.reader_count)
        sides = [
            np.sum([np.isin(everyone, readers[rows]) for rows in (fold.by_train_reader, fold.dev, fold.test)], axis=0)
            for fold in folds
        ]
        yield Place("readers.parquet").holds("reader", np.max(sides, axis=0) <= 1, "a reader on two sides of a fold")
    yield from finite_rules(
        {"text vectors": features.vectors, "PEB": features.peb.swapaxes(0, 1), "demographics": features.demographics}
    )
