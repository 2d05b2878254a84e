import pytest

from emobias.corpus.files.read import read_source
from emobias.corpus.source import Source


@pytest.fixture
def write(tmp_path):
    def write(content, name="study.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    def read(content, name="study.csv", **options):
        return read_source(Source(file=name, **options), write(content, name).parent)

    return read


@pytest.fixture
def load(read):
    return lambda *file, **options: read(*file, **options)[0]
