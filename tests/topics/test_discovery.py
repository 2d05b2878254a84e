import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support import corpus_of

from emobias.core.errors import EmobiasError
from emobias.corpus.demo.simulation import simulate_texts
from emobias.inference.topic_rule import unit_vectors
from emobias.inference.words import remove_words
from emobias.topics.audit import why_no_audit
from emobias.topics.clustering import nearest_neighbours
from emobias.topics.discovery import discover_topics
from emobias.topics.fitting import fit_layer
from emobias.topics.labelled import labelled_texts
from emobias.topics.words import topic_words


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


def test_topic_words_keep_their_letters_and_drop_common_ones():
    texts = ["To jest żółć"] * 4 + ["To jest śmierć"] * 4 + ["To jest 葬式"] * 4
    assert topic_words(texts, np.repeat([0, 1, 2], 4), "pl") == (("żółć",), ("śmierć",), ("葬式",))


def test_removal_takes_whole_words_in_any_case():
    texts = ["Exam, EXAM and example.", "Żółć i żółcią", "昨日葬式に行った"]
    assert remove_words(texts, ["exam", "żółć", "葬式"]) == ["…, … and example.", "… i żółcią", "昨日…に行った"]
