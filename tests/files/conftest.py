import pytest
from files.studies import assert_is_its_own_history

from emobias.core.errors import EmobiasError
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.source import Source
from emobias.files.read import read_source


def passes_the_gate(corpus):
    try:
        check_quickly(corpus_rules(corpus))
    except EmobiasError:
        return False
    return True


@pytest.fixture
def write(tmp_path):
    def write(content, name="study.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    """Whatever a test reads as a rated corpus must also be that corpus's history."""

    def read(content, name="study.csv", **options):
        path = write(content, name)
        corpus, reading = read_source(Source(file=name, **options), path.parent)
        if corpus.schema.dimensions and passes_the_gate(corpus):
            assert_is_its_own_history(path, corpus)
        return corpus, reading

    return read


@pytest.fixture
def load(read):
    return lambda *file, **options: read(*file, **options)[0]
