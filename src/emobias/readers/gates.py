"""What must hold of the folds and features before anything is trained."""

from collections.abc import Iterator

import numpy as np

from emobias.corpus.gates.rules import Place, Rule, finite_rules
from emobias.corpus.tables import Corpus
from emobias.readers.features import Features
from emobias.readers.folds import PAST, TEST


def feature_rules(corpus: Corpus, features: Features) -> Iterator[Rule]:
    design, column = features.design(corpus), corpus.schema.text_column
    of_texts = Place(corpus.origin.files.get("texts", "texts"), corpus.texts["row"])
    for repeat, split in enumerate(design.splits):
        yield of_texts.within(column, split.text_parts, (PAST, TEST), "no part in the split")
        yield of_texts.holds(
            column, split.text_parts == split.text_parts[design.originals], "a text on two sides of the split"
        )
        readers, everyone = design.ratings.readers, np.arange(design.ratings.reader_count)
        sides = [
            np.sum([np.isin(everyone, readers[rows]) for rows in (fold.by_train_reader, fold.dev, fold.test)], axis=0)
            for fold in design.folds_of(repeat)
        ]
        yield Place("readers.parquet").holds("reader", np.max(sides, axis=0) <= 1, "a reader on two sides of a fold")
    yield from finite_rules(
        {"text vectors": features.vectors, "PEB": features.peb.swapaxes(0, 1), "demographics": features.demographics}
    )
