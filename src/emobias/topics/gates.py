"""What must hold of the topics and their parts before a classifier is trained."""

from collections.abc import Iterator

import polars as pl

from emobias.corpus.gates.rules import REBUILD, Rule, finite_rules
from emobias.corpus.tables import Corpus
from emobias.topics.labelled import labelled_texts
from emobias.topics.topics import OUTLIER, Topics


def topic_rules(corpus: Corpus, topics: Topics, seed: int) -> Iterator[Rule]:
    file, column, rows = corpus.origin.files.get("texts", "texts"), corpus.schema.text_column, corpus.texts["row"]
    yield Rule(
        file, column, pl.Series(topics.of_text), OUTLIER, len(topics.names) - 1, "an unknown topic", REBUILD, rows
    )
    for layer in corpus.schema.layers:
        data = labelled_texts(corpus, layer, topics, seed)
        parts = corpus.texts[data.text_ids].with_columns(part=data.parts)
        sides = parts.select(pl.col("part").n_unique().over("text")).to_series()
        yield Rule(file, layer.name, sides, 1, 1, "a text on two sides of the split", REBUILD, parts["row"])
    if topics.rule:
        yield from finite_rules({"topic centres": topics.rule.centres, "topic weights": topics.rule.weights})
