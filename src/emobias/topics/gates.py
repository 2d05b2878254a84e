"""What must hold of the topics and their parts before a classifier is trained."""

from collections.abc import Iterator

import polars as pl

from emobias.corpus.gates.rules import Place, Rule, finite_rules
from emobias.corpus.tables import Corpus
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.labelled import split_parts
from emobias.topics.topics import Topics


def topic_rules(corpus: Corpus, topics: Topics, seed: int) -> Iterator[Rule]:
    column, place = corpus.schema.text_column, Place(corpus.origin.files.get("texts", "texts"), corpus.texts["row"])
    yield place.within(column, topics.of_text, (OUTLIER, len(topics.names) - 1), "an unknown topic")
    parts = corpus.texts.with_columns(part=split_parts(topics.of_text, corpus.related, seed))
    together = parts.select(pl.col("part").n_unique().over("text") == 1).to_series()
    yield place.holds(column, together, "a text on two sides of the split")
    if topics.rule:
        yield from finite_rules({"topic centres": topics.rule.centres, "topic weights": topics.rule.weights})
