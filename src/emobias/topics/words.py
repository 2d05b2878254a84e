"""The words that stand for each topic, by BERTopic's c-TF-IDF, and their removal."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from emobias.encoders.defaults import base_language
from emobias.topics.topics import OUTLIER

WORDS_KEPT = 50
REPLACEMENT = "…"
# Scripts without spaces have no words to split on, so pairs of characters stand in for them.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"
WORD = regex.compile(rf"{UNSPACED}{{2}}|(?<!{LETTER}){LETTER}{{2,}}", regex.VERSION1)
MIN_TEXTS_WITH_WORD = 3
# What is left of "I've" or "didn't" beside the apostrophe.
CONTRACTED = ("ve", "ll", "don", "didn", "doesn", "isn", "wasn", "weren", "hadn", "hasn", "haven", "couldn", "wouldn")


def words_of(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFC", text).lower(), overlapped=True)


def topic_words(texts: Sequence[str], topics: np.ndarray, language: str) -> tuple[tuple[str, ...], ...]:
    from bertopic.vectorizers import ClassTfidfTransformer
    from scipy import sparse
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    # BERTopic's own vectoriser would strip every letter that isn't ASCII.
    vectoriser = CountVectorizer(analyzer=lambda text: [*words_of(text), ""], binary=True)
    has_word, vocabulary = vectoriser.fit_transform(texts), vectoriser.get_feature_names_out()
    members = sparse.csr_array(topics == np.arange(OUTLIER, topics.max() + 1)[:, None], dtype=float)
    counts = (members @ has_word).toarray()
    weights = ClassTfidfTransformer().fit_transform(sparse.csr_matrix(counts)).toarray()[1:]

    inside, sizes = counts[1:], members.sum(axis=1)[1:, None]
    outside = (counts.sum(axis=0) - inside) / np.maximum(len(texts) - sizes, 1)
    # A word that is about as common elsewhere is a stop word, in any language; a rare one could identify a text.
    usable = (inside >= MIN_TEXTS_WITH_WORD) & (inside / sizes > 2.5 * outside)
    if base_language(language) == "en":
        usable &= ~np.isin(vocabulary, [*ENGLISH_STOP_WORDS, *CONTRACTED])
    ranked = np.argsort(-weights, axis=1, kind="stable")
    return tuple(tuple(vocabulary[order[kept[order]][:WORDS_KEPT]]) for order, kept in zip(ranked, usable, strict=True))


def leading_words(words: Sequence[Sequence[str]], count: int) -> tuple[str, ...]:
    return tuple(sorted({word for topic in words for word in topic[:count]}))


def remove_words(texts: Sequence[str], words: Sequence[str]) -> list[str]:
    """Whole words, in any case."""
    removed = set(words)
    if not removed:
        return list(texts)
    pairs = [word for word in words if regex.match(UNSPACED, word)]
    pattern = regex.compile("|".join([*pairs, f"{LETTER}+"]), regex.VERSION1)

    def replace(match: regex.Match) -> str:
        return REPLACEMENT if unicodedata.normalize("NFC", match[0]).lower() in removed else match[0]

    return [pattern.sub(replace, text) for text in texts]
