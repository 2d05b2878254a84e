import pytest
from support import rated_corpus, rated_table

from benchmarks.designs import design_study, model_of
from emobias.encoders.defaults import sentence_spec
from emobias.inference.predictor import Predictor


@pytest.fixture(scope="session")
def corpus():
    return rated_corpus(rated_table())


@pytest.fixture(scope="session")
def vectors(corpus, encoder):
    return encoder(sentence_spec("en"), corpus.texts_in())


@pytest.fixture(scope="session")
def design(corpus):
    return design_study(corpus, folds=4, repeats=1)


@pytest.fixture(scope="session")
def predictor(corpus, vectors, encoder):
    return Predictor(model_of(corpus, vectors), encoder=encoder)
