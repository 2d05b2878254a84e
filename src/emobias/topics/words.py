"""The words that stand for each topic, by BERTopic's c-TF-IDF."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from emobias.encoders.defaults import base_language
from emobias.inference.topic_rule import OUTLIER
from emobias.inference.words import LETTER, UNSPACED

WORDS_KEPT = 50
WORD = regex.compile(rf"{UNSPACED}{{2}}|(?<!{LETTER}){LETTER}{{2,}}", regex.VERSION1)
MIN_TEXTS_WITH_WORD = 3
# What is left of "I've" or "didn't" beside the apostrophe.
CONTRACTED = ("ve", "ll", "don", "didn", "doesn", "isn", "wasn", "weren", "hadn", "hasn", "haven", "couldn", "wouldn")


def words_of(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFC", text).lower(), overlapped=True)


def topic_words(
    texts: Sequence[str], topics: np.ndarray, language: str, c_tf_idf: bool = True
) -> tuple[tuple[str, ...], ...]:
    """Without c-TF-IDF, and the seconds that importing BERTopic takes, words rank by the texts that have them."""
    from scipy import sparse
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    # BERTopic's own vectoriser would strip every letter that isn't ASCII.
    vectoriser = CountVectorizer(analyzer=lambda text: [*words_of(text), ""], binary=True)
    has_word, vocabulary = vectoriser.fit_transform(texts), vectoriser.get_feature_names_out()
    members = sparse.csr_array(topics == np.arange(OUTLIER, topics.max() + 1)[:, None], dtype=float)
    counts = (members @ has_word).toarray()
    weights = counts[1:]
    if c_tf_idf:
        from bertopic.vectorizers import ClassTfidfTransformer

        weights = ClassTfidfTransformer().fit_transform(sparse.csr_matrix(counts)).toarray()[1:]

    inside, sizes = counts[1:], members.sum(axis=1)[1:, None]
    outside = (counts.sum(axis=0) - inside) / np.maximum(len(texts) - sizes, 1)
    # A word that is about as common elsewhere is a stop word, in any language; a rare one could identify a text.
    usable = (inside >= MIN_TEXTS_WITH_WORD) & (inside / sizes > 2.5 * outside)
    if base_language(language) == "en":
        usable &= ~np.isin(vocabulary, [*ENGLISH_STOP_WORDS, *CONTRACTED])
    ranked = np.argsort(-weights, axis=1, kind="stable")
    return tuple(tuple(vocabulary[order[kept[order]][:WORDS_KEPT]]) for order, kept in zip(ranked, usable, strict=True))
