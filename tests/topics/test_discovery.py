import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from support import corpus_of

from emobias.core.errors import EmobiasError
from emobias.corpus.demo.simulation import simulate_texts
from emobias.inference.topic_rule import unit_vectors
from emobias.inference.words import remove_words
from emobias.settings import TopicSettings
from emobias.topics.audit import why_no_audit
from emobias.topics.clustering import nearest_neighbours
from emobias.topics.discovery import discover_topics
from emobias.topics.fitting import fit_layer
from emobias.topics.labelled import labelled_texts
from emobias.topics.words import content_words, topic_words


@pytest.mark.slow
def test_planted_topics_are_found_in_any_row_order(encoder):
    table = simulate_texts(640, shortcut=0.55, seed=1)
    found, again = (discover_topics(corpus_of(rows, labels=("emotion",)), encoder) for rows in (table, table.reverse()))
    inside = found.of_text >= 0
    assert adjusted_rand_score(table.sort("text")["planted_topic"].to_numpy()[inside], found.of_text[inside]) > 0.8
    assert min(inside.mean(), found.stability, (found.by_rule == found.of_text).mean()) > 0.8
    assert (found.names, found.of_text.tolist()) == (again.names, again.of_text.tolist())


def test_a_text_is_at_exactly_no_distance_from_itself():
    units = unit_vectors(np.random.default_rng(0).standard_normal((200, 384), np.float32))
    indices, distances = nearest_neighbours(units)
    assert not distances[:, 0].any()
    np.testing.assert_allclose(distances, 1 - np.take_along_axis(units @ units.T, indices, axis=1), atol=1e-6)


def test_a_small_corpus_gets_a_note_and_still_a_classifier(encoder, probe):
    corpus = corpus_of(simulate_texts(640, 0.55, seed=1).head(80), labels=("emotion",))
    topics = discover_topics(corpus, encoder)
    data = labelled_texts(corpus, corpus.schema.layers[0], topics, 0)
    assert "at least 120 different texts" in why_no_audit(data, topics)
    _, validation = fit_layer(data, topics, probe)
    assert validation.score > validation.baseline_score


def test_topics_are_renamed_by_number_or_name(planted):
    topics = planted[1]
    assert topics.renamed({"1": "a", topics.names[1]: "b"}).names == ("a", "b", *topics.names[2:])
    with pytest.raises(EmobiasError, match="numbered 1 to 8"):
        topics.renamed({"9": "a"})


@pytest.mark.parametrize(
    ("language", "texts", "words"),
    [
        ("pl", ["To jest żółć", "Ale śmierć", "To jest 葬式"], [{"żółć"}, {"śmierć"}, {"葬式"}]),
        ("de", ["Weil der Hund", "Nach einer Prüfung", "Ich und das Auto"], [{"hund"}, {"prüfung"}, {"auto"}]),
        (
            "zh",
            ["我们的考试成绩", "因为医院和医生", "但是足球比赛"],
            [{"考试", "成绩"}, {"医院", "医生"}, {"足球", "比赛"}],
        ),
        ("ja", ["大学の試験", "病院と医者", "そしてサッカー"], [{"大学", "試験"}, {"病院", "医者"}, {"サッカー"}]),
    ],
)
def test_topics_are_named_by_whole_words_that_arent_stop_words(language, texts, words):
    texts = np.repeat(texts, 4).tolist()
    assert [*map(set, topic_words(texts, np.repeat([0, 1, 2], 4), content_words(texts, language)))] == words


def test_words_for_feelings_make_no_topics_and_name_none(encoder):
    table = simulate_texts(400, shortcut=0, seed=1)
    words = {"joy": "cheerful", "sadness": "gloomy", "fear": "fearful", "anger": "enraged", "disgust": "disgusted"}
    said = pl.col("emotion").replace_strict(words)
    table = table.with_columns(
        text=pl.format("{}, {}! {}. So {}.", said, said, pl.col("text").str.split(". ").list.first(), said)
    ).unique("text")
    corpus, table = corpus_of(table, labels=("emotion",)), table.sort("text")
    kept, ignored = (
        discover_topics(corpus, encoder, TopicSettings(method="kmeans", feeling_words=one)) for one in (True, False)
    )
    assert adjusted_rand_score(table["emotion"], kept.nearest) > 0.3
    assert (
        adjusted_rand_score(table["emotion"], ignored.nearest)
        < 0.05
        < 0.3
        < adjusted_rand_score(table["planted_topic"], ignored.nearest)
    )
    assert not {*words.values()} & {word for topic in ignored.words for word in topic}
    assert (ignored.rule(corpus.texts_in(), encoder) == ignored.of_text).mean() > 0.9


def test_each_topic_comes_with_texts_of_its_own(planted):
    data, topics = planted
    assert [{*data.topics[np.isin(data.texts, own)]} for own in topics.typical] == [{topic} for topic in range(8)]


def test_removal_takes_whole_words_in_any_case():
    texts = ["Exam, EXAM and example.", "Żółć i żółcią", "昨日葬式に行った"]
    assert remove_words(texts, ["exam", "żółć", "葬式"]) == ["…, … and example.", "… i żółcią", "昨日…に行った"]
