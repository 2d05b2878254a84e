"""The label that the audit and every evaluation take for a text: gold from its readers alone."""

from itertools import compress

import numpy as np
import polars as pl

from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.choices import is_the_texts_own
from emobias.curation.gold import label_gold
from emobias.curation.majority import majority_labels
from emobias.curation.weighing import by_readers_alone
from emobias.inference.label_model import class_lists


def gold_labels(corpus: Corpus, name: str) -> pl.DataFrame:
    """`text_id` and `classes`, for each text with a vote on the layer."""
    layer = next(one for one in corpus.schema.layers if one.name == name)
    if is_the_texts_own(corpus, layer):
        return majority_labels(corpus.votes, layer)
    fitted = by_readers_alone(corpus).questions[name]
    labels = corpus.texts.select("text_id", classes=class_lists(label_gold(layer, fitted).chosen, layer))
    return labels.filter(fitted[0].choice.counts > 0)


def label_matrix(labels: pl.DataFrame, layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the texts that have `classes`, and a true/false matrix of them × the layer's classes."""
    labels = labels.drop_nulls("classes")
    has_class = (pl.col("classes").list.contains(pl.lit(name)).alias(str(i)) for i, name in enumerate(layer.classes))
    return labels["text_id"].to_numpy(), labels.select(has_class).to_numpy().astype(bool)


def labelled_layers(corpus: Corpus) -> tuple[Layer, ...]:
    """Each layer without the classes that no text has as gold, unless that is all of them."""
    layers = []
    for layer in corpus.schema.layers:
        won = label_matrix(gold_labels(corpus, layer.name), layer)[1].sum(axis=0)
        layers.append(layer.model_copy(update={"classes": tuple(compress(layer.classes, won)) or layer.classes}))
    return tuple(layers)
