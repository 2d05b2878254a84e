"""A small study, and plain views of a corpus to compare."""

import math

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
        for reader, text, values, _ in corpus.ratings.rows()
    }


def labels(corpus, table=None):
    texts = corpus.texts_in()
    return [(texts[text], classes) for text, _, classes, *_ in (corpus.labels if table is None else table).rows()]


def dimensions(corpus):
    return [dimension.name for dimension in corpus.schema.dimensions]
