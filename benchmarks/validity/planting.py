"""Corpora of real texts on which the right topic verdict is known. Their topics, or some labels, are simulated."""

from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.cluster import KMeans

from emobias.core.grouping import first_of_identical
from emobias.corpus.assemble import vote_answers
from emobias.curation.labels import gold_labels, label_matrix
from emobias.encoders.defaults import sentence_spec
from emobias.inference.label_model import class_lists
from emobias.inference.topic_rule import unit_vectors

TOPICS = 6


def one_layer(corpus, name):
    """With only the texts that are labelled on it."""
    (layer,) = (one for one in corpus.schema.layers if one.name == name)
    narrowed = replace(corpus, schema=corpus.schema.model_copy(update={"layers": (layer,), "dimensions": ()}))
    return _rebuilt(narrowed, *label_matrix(gold_labels(corpus, layer.name), layer))


def targets_of(corpus):
    return label_matrix(gold_labels(corpus, (layer := corpus.schema.layers[0]).name), layer)[1]


def _rebuilt(corpus, rows, targets, topics=None):
    texts = corpus.texts[rows].with_columns(text_id=pl.int_range(pl.len(), dtype=pl.Int32))
    if topics is not None:
        texts = texts.with_columns(topic=pl.Series(topics[first_of_identical(texts["text"])]).cast(pl.String))
    (layer,) = corpus.schema.layers
    votes = texts.select(
        "text_id", reader_id=None, layer=pl.lit(layer.name), classes=class_lists(targets, layer), row="row"
    )
    return replace(corpus, texts=texts, answers=vote_answers(votes, corpus.schema))


def _sample(corpus, count, random):
    return np.sort(random.choice(len(corpus.texts), min(count, len(corpus.texts)), replace=False))


def _clusters(corpus, rows, encoder, seed):
    vectors = unit_vectors(encoder(sentence_spec("en"), corpus.texts["text"].gather(rows).to_list()))
    return KMeans(TOPICS, n_init=1, random_state=seed).fit_predict(vectors)


def topics_from_labels(corpus, count, encoder, seed):
    """No bias. Each topic is drawn from the text's labels alone: strongly tied to them, and invisible in the text."""
    random = np.random.default_rng(seed)
    rows = _sample(corpus, count, random)
    targets = targets_of(corpus)[rows]
    pull = random.uniform(1, 3) * random.standard_normal((targets.shape[1], TOPICS))
    log_odds = (targets - targets.mean(axis=0)) @ pull
    return _rebuilt(corpus, rows, targets, (log_odds + random.gumbel(size=log_odds.shape)).argmax(axis=1))


def topics_apart_from_labels(corpus, count, encoder, seed):
    """No bias. Topics are real clusters, and the texts are sampled so that their one label is independent of them."""
    targets, topics = targets_of(corpus), _clusters(corpus, np.arange(len(corpus.texts)), encoder, seed)
    labels, random = targets.argmax(axis=1), np.random.default_rng(seed)
    # Any pairing of a sample's topics with its labels is equally likely, as long as each cell has enough texts.
    wanted = zip(*(random.choice(column, count) for column in (topics, labels)), strict=True)
    cells = {}
    for row in random.permutation(len(labels)):
        cells.setdefault((topics[row], labels[row]), []).append(row)
    rows = np.sort([cells[cell].pop() for cell in wanted if cells.get(cell)])
    return _rebuilt(corpus, rows, targets[rows], topics[rows])


def planted_shortcut(corpus, count, encoder, seed, share):
    """A bias. Topics are real clusters, and a `share` of the texts take labels that stand for their topic."""
    random = np.random.default_rng(seed)
    rows = _sample(corpus, count, random)
    targets, topics = targets_of(corpus)[rows], _clusters(corpus, rows, encoder, seed)
    sets, counts = np.unique(targets, axis=0, return_counts=True)
    favourites = np.resize(random.choice(len(sets), min(TOPICS, len(sets)), False, counts / counts.sum()), TOPICS)
    planted = random.random(len(rows)) < share
    return _rebuilt(corpus, rows, np.where(planted[:, None], sets[favourites[topics]], targets), topics)
