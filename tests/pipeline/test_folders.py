"""A folder in a workspace, where it is kept as one archive."""

import shutil
import stat

import pytest
from files.test_cases import FOLDER
from polars.testing import assert_frame_equal
from support import bring, repro

import emobias

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER / "potato-output", tmp_path / "answers")


def test_the_stages_read_what_the_library_reads_and_a_new_file_is_noticed(folder, tmp_path):
    job = bring(folder, out := tmp_path / "out")
    repro(out, "ingest@answers")
    assert_frame_equal(job.corpus.answers, emobias.read(folder).answers)
    before = (job.data / "answers.zip").read_bytes()
    next(folder.rglob("*.jsonl")).touch()
    assert (bring(folder, out).data / "answers.zip").read_bytes() == before
    shutil.copytree(folder / "user1", folder / "user5")
    assert emobias.inspect(bring(folder, out).data / "answers.zip")["readers"] == 5


def test_another_folder_of_the_same_name_is_refused(folder, tmp_path):
    bring(folder, tmp_path / "out")
    with pytest.raises(emobias.EmobiasError, match="already has a corpus 'answers'"):
        bring(shutil.copytree(folder, tmp_path / "other/answers"), tmp_path / "out")


def test_one_private_file_closes_the_workspace(folder, tmp_path):
    next(folder.rglob("*.jsonl")).chmod(0o600)
    assert stat.S_IMODE(bring(folder, tmp_path / "out").root.stat().st_mode) == 0o700


@pytest.mark.parametrize(("path", "name"), [("ratings.csv.gz", "ratings"), ("splits/*.csv", "splits")])
def test_a_corpus_is_named_without_its_packing(path, name, tmp_path):
    assert bring(FOLDER / path, tmp_path / "out").name == name
