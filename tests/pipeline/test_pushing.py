"""What `dvc push` sends after a corpus has changed, to a real remote, and that nothing is lost."""

import shutil
from itertools import count

import polars as pl
import pytest
from support import bring, cli, edit_params, legible, rated_table, repro

from emobias.pipeline import data_folder
from emobias.pipeline.dvc import dvc
from emobias.pipeline.workspace import Workspace

pytestmark = pytest.mark.slow
OLD, NEW, MINE = "zqxold", "zqxnew", "zqxmine"
TABLE, REMOTES = rated_table(texts=20, readers=5, each=15), count()


def ratings(path, marker=""):
    table = TABLE.select("reader", pl.col("text") + f" {marker}", "joy")
    table.write_csv(path, separator="\t" if path.suffix == ".tsv" else ",")
    return path


def people(path, marker):
    TABLE.select("reader", home=pl.lit(marker)).unique().write_csv(path)
    return str(path)


def markers_in(folder):
    contents = [legible(path) for path in folder.rglob("*") if path.is_file()]
    return {marker for marker in (OLD, NEW, MINE) if any(marker.encode() in one for one in contents)}


def pushed(root):
    remote = root.with_name(f"remote-{next(REMOTES)}")
    (root / ".dvc/config.local").write_text(f"['remote \"new\"']\nurl = {remote}\n")
    dvc(root, "push", "--remote", "new", "--run-cache")
    return markers_in(remote)


def ingested(root, name="study"):
    repro(root, f"ingest@{name}")
    return root


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("replacement", ["study.csv", "study.tsv"])
def test_a_replaced_file_is_not_pushed_even_before_the_stages_have_run(tmp_path, out, replacement):
    bring(old := ratings(tmp_path / "study.csv", OLD), out)
    (out / "data/study/codebook.txt").write_text(MINE)
    assert pushed(ingested(out)) == {OLD, MINE}
    original = old.read_bytes()
    old.unlink()
    bring(ratings(tmp_path / replacement, NEW), out)
    assert pushed(out) == {NEW, MINE}
    assert pushed(ingested(out)) == {NEW, MINE}
    assert [path.read_bytes() for path in (out / ".emobias/local").rglob("*study.csv")] == [original]


def test_a_side_file_that_is_replaced_or_dropped(tmp_path, out):
    file = ratings(tmp_path / "study.csv")
    bring(file, out, readers_file=people(tmp_path / "people.csv", OLD))
    bring(file, out, readers_file=people(tmp_path / "others.csv", NEW))
    assert pushed(ingested(out)) == {NEW}
    bring(file, out, {"corpora.study.readers_file": None})
    assert not pushed(out)
    assert not pushed(ingested(out))
    assert markers_in(out / ".emobias/local") == {OLD, NEW}


def test_plain_dvc_leaves_out_a_removed_corpus_and_takes_it_back(tmp_path, out):
    bring(ratings(tmp_path / "study.csv", NEW), out)
    bring(gone := ratings(tmp_path / "gone.csv", OLD), out)
    gone.unlink()
    assert pushed(ingested(out, "gone")) == {OLD, NEW}
    both = (out / "params.yaml").read_text()
    edit_params(out, {"corpora": {"study": {"file": "study.csv"}}})
    assert pushed(ingested(out)) == {NEW}
    (out / "params.yaml").write_text(both)
    assert pushed(ingested(out, "gone")) == {OLD, NEW}


def test_a_copy_that_an_earlier_release_left_is_found_in_the_history(tmp_path, out):
    file = ratings(tmp_path / "study.csv")
    bring(file, out, readers_file=people(tmp_path / "people.csv", OLD))
    bring(file, out, readers_file=people(tmp_path / "others.csv", NEW))
    shutil.move(out / ".emobias/local/unused/study/people.csv", out / "data/study")
    repro(out, "data.dvc")
    assert pushed(out) == {OLD, NEW}
    bring(file, out)
    assert pushed(out) == {NEW}


def test_a_file_put_there_by_hand_survives_its_namesake(tmp_path, out):
    bring(file := ratings(tmp_path / "study.csv"), out)
    people(out / "data/study/people.csv", MINE)
    bring(file, out, readers_file=people(tmp_path / "people.csv", NEW))
    assert (markers_in(out / "data"), markers_in(out / ".emobias/local")) == ({NEW}, {MINE})


@pytest.mark.parametrize(("owner", "step"), [(data_folder, "_move"), (shutil, "copyfile"), (Workspace, "commit")])
def test_a_run_that_is_stopped_halfway_pushes_nothing_old_and_resumes(tmp_path, out, monkeypatch, owner, step):
    file = ratings(tmp_path / "study.csv")
    bring(file, out, readers_file=people(tmp_path / "people.csv", OLD))
    others = people(tmp_path / "others.csv", NEW)

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, stop)
        bring(file, out, readers_file=others)
    assert OLD not in pushed(out)
    bring(file, out, readers_file=others)
    assert (pushed(out), markers_in(out / ".emobias/local")) == ({NEW}, {OLD})


def test_no_result_of_a_replaced_file_is_pushed(copied, study_file, tmp_path):
    edit_params(copied, {"corpora": {}})
    bring(ratings(tmp_path / "study.csv", NEW), copied)
    cli("dvc", "remote", "add", "--default", "mine", remote := tmp_path / "remote", cwd=copied)
    cli("dvc", "push", cwd=copied)
    sent = [path.read_bytes() for path in remote.rglob("*") if path.is_file() and path.suffix != ".dir"]
    assert sent == [(tmp_path / "study.csv").read_bytes()]
    assert [path.read_bytes() for path in copied.glob(".emobias/local/replaced/study/*")] == [study_file.read_bytes()]
