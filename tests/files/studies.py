"""A small study, and plain views of a corpus to compare."""

import math

import polars as pl

from emobias.corpus.ids import reader_key
from emobias.curation.majority import majority_labels
from emobias.files.requests import read_request

CLEAN = """reader,text,joy,gender
007,"The café was closed, again.",1.5,Woman
007,Zoë’s dog came home after a week.,5,Woman
7,"The café was closed, again.",2,Man
7,NA,3,Man
"""
RATINGS = {
    ("007", "The café was closed, again."): [1.5],
    ("007", "Zoë’s dog came home after a week."): [5],
    ("7", "The café was closed, again."): [2],
    ("7", "NA"): [3],
}


def ratings(corpus):
    readers, texts = corpus.readers["reader"].to_list(), corpus.texts_in()
    return {
        (readers[reader], texts[text]): [None if math.isnan(value) else value for value in values]
        for reader, text, values in zip(
            corpus.ratings.readers, corpus.ratings.texts, corpus.ratings.values.tolist(), strict=True
        )
    }


def answers(rows):
    """A history's last rating by reader, text and the dimension's place."""
    cells = zip(rows.readers, rows.texts, rows.values.tolist(), strict=True)
    return {(*pair, at): one for *pair, values in cells for at, one in enumerate(values) if not math.isnan(one)}


def assert_is_its_own_history(path, corpus):
    rows = read_request(path, corpus.schema, "history").rows
    found, expected = (
        answers(rows),
        {
            (*pair, at): one
            for pair, values in ratings(corpus).items()
            for at, one in enumerate(values)
            if one is not None
        },
    )
    if rows.anonymous:
        found, expected = (sorted((*key[1:], one) for key, one in side.items()) for side in (found, expected))
    else:
        found, expected = (
            {(reader_key(key[0]), *key[1:]): one for key, one in side.items()} for side in (found, expected)
        )
    assert found == expected


def labels(corpus, table=None):
    texts, table = corpus.texts_in(), corpus.votes if table is None else table
    decided = (majority_labels(table, layer).drop_nulls() for layer in corpus.schema.layers)
    return [(texts[text], classes) for text, classes in pl.concat(decided).sort("text_id", maintain_order=True).rows()]


def pairs(corpus):
    return corpus.answers.filter(corpus.is_rating).unique(["reader_id", "text_id", "row"], maintain_order=True)


def dimensions(corpus):
    return [dimension.name for dimension in corpus.schema.dimensions]
