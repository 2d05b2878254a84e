"""The words that stand for each topic, by BERTopic's c-TF-IDF."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from emobias.corpus.schema import UNDETERMINED
from emobias.encoders.defaults import base_language
from emobias.inference.topic_rule import OUTLIER
from emobias.inference.words import words_of

WORDS_KEPT = 50
MIN_TEXTS_WITH_WORD = 3
MOST_WORDS = 10_000
LISTED_UNDER = {"nb": "no", "nn": "no"}
# What is left of "I've" or "didn't" beside the apostrophe.
CONTRACTED = ("ve", "ll", "don", "didn", "doesn", "isn", "wasn", "weren", "hadn", "hasn", "haven", "couldn", "wouldn")


def stop_words(language: str) -> frozenset[str]:
    """For English, scikit-learn's list, since stopwords-iso's has topics' words such as "work" and "home"."""
    import stopwordsiso
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    code, english = base_language(language), ENGLISH_STOP_WORDS | {*CONTRACTED}
    if code == "en":
        return frozenset(english)
    # In a mix of languages, one's stop word may be another's noun. That only costs a name one of its words.
    codes = stopwordsiso.langs() - {"en"} if code == UNDETERMINED else {LISTED_UNDER.get(code, code)}
    return frozenset(stopwordsiso.stopwords(codes) | (english if code == UNDETERMINED else set()))


def content_words(texts: Sequence[str], language: str) -> list[str]:
    """The commonest words that aren't stop words. A rarer one could identify a text."""
    counts, stop = Counter(word for text in texts for word in set(words_of(text))), stop_words(language)
    kept = (word for word, count in counts.items() if count >= MIN_TEXTS_WITH_WORD and word not in stop)
    return sorted(sorted(kept, key=lambda word: (-counts[word], word))[:MOST_WORDS])


def topic_words(
    texts: Sequence[str], topics: np.ndarray, candidates: Collection[str], c_tf_idf: bool = True
) -> tuple[tuple[str, ...], ...]:
    """Without c-TF-IDF, and the seconds that importing BERTopic takes, words rank by the texts that have them."""
    from scipy import sparse
    from sklearn.feature_extraction.text import CountVectorizer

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
    # A word that is about as common elsewhere says nothing of this topic.
    usable = (inside >= MIN_TEXTS_WITH_WORD) & (inside / sizes > 2.5 * outside)
    usable &= [word in candidates for word in vocabulary]
    ranked = np.argsort(-weights, axis=1, kind="stable")
    return tuple(tuple(vocabulary[order[kept[order]][:WORDS_KEPT]]) for order, kept in zip(ranked, usable, strict=True))
