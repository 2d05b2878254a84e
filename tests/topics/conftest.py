import pytest
from support import corpus_of

from emobias.corpus.demo.simulation import simulate_texts
from emobias.encoders.defaults import sentence_spec
from emobias.topics.classifiers.probe import Probe
from emobias.topics.discovery import discover_topics
from emobias.topics.labelled import labelled_texts


@pytest.fixture(scope="session")
def probe(encoder):
    return Probe(sentence_spec("en"), encoder)


@pytest.fixture(scope="session")
def labelled(encoder):
    def labelled(table):
        corpus = corpus_of(table, labels=("emotion",), topic="planted_topic")
        topics = discover_topics(corpus, encoder)
        return labelled_texts(corpus, corpus.schema.layers[0], topics, 0), topics

    return labelled


@pytest.fixture(scope="session")
def planted(labelled):
    return labelled(simulate_texts(640, shortcut=0.55, seed=1))
