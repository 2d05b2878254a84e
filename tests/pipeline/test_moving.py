"""A workspace that was moved or copied, a registry that was tidied by hand, and folders that can't be written."""

import os
import shutil
import sys

import polars as pl
import pytest
from support import MINILM, bring, cli, rated_table

import emobias
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params
from emobias.pipeline.results import Results
from emobias.pipeline.stages import report
from emobias.registry.promotion import roll_back
from emobias.registry.tracking import connect

TEXT = pl.DataFrame({"text": ["We won the cup."]})
# Root may write anywhere, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override", "--inh-caps", "-dac_override"] * (os.geteuid() == 0)


def state_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def whole(workspace, tmp_path):
    return shutil.copytree(workspace, tmp_path / "a copy, 100% mine", symlinks=True)


def test_a_copy_has_its_own_registry_and_can_be_moved_again(workspace, whole, study_file):
    before = state_of(workspace)
    done = cli("emobias", "run", study_file, "--out", whole, "--set", "topic_names.study.football=the game")
    assert "study-labels version 2 is champion" in done.stdout
    assert state_of(workspace) == before
    moved = whole.rename(whole.with_name("moved"))
    with connect(moved) as client:
        assert roll_back(client, "study-labels") == 1
        assert {one.source.startswith(moved.as_uri()) for one in client.search_model_versions()} == {True}
    assert len(emobias.load("models:/study-labels/2", moved).predict(TEXT)) == 1
    assert not whole.exists()


def test_a_file_inside_the_workspace_moves_with_it(tmp_path):
    table = rated_table(texts=20, readers=5, each=15).select("reader", "text", "joy")
    (first := tmp_path / "first").mkdir()
    table.write_csv(first / "study.csv")
    bring(first / "study.csv", first)
    bring(table, first)
    second = first.rename(tmp_path / "second")
    table.head(70).write_csv(second / "study.csv")
    for given in (second / "study.csv", table.head(70)):
        (copy,) = bring(given, second).data.iterdir()
        assert emobias.inspect(copy)["ratings"] == 70
    assert not first.exists()


def test_brackets_in_a_workspaces_path_are_no_pattern(tmp_path):
    job = Job("study", Params.parse({"report": {"quotations": False}}), tmp_path / "wave [2]")
    job.work("audit").mkdir(parents=True)
    TEXT.with_columns(text_id=7).write_parquet(job.work("audit") / "samples.parquet")
    report._publish(job, "topics", "audit", {})
    assert Results(job).table("topics/samples").to_dicts() == [{"text_id": 7}]


def test_a_deleted_experiment_stays_deleted_and_the_run_works(whole, study_file):
    with connect(whole) as client:
        client.delete_experiment(client.get_experiment_by_name("emobias-study").experiment_id)
    shutil.rmtree(whole / "mlruns")  # As `mlflow gc` does.
    assert "study-readers version 2 is champion" in cli("emobias", "run", study_file, "--out", whole).stdout
    assert len(emobias.load("models:/study-readers@champion", whole).predict(TEXT)) == 1
    with connect(whole) as client:
        assert {one.name for one in client.search_experiments()} == {"Default", "emobias-study (2)"}
        with pytest.raises(emobias.EmobiasError, match="its run was deleted"):
            roll_back(client, "study-readers")


CACHING = """
import sys
from pathlib import Path
from emobias.core.cache import Cache
cache = Cache(Path(sys.argv[1]))
cache.put("scope", {"new": b"2"})
print(cache.read_only, cache.get("scope", ["old", "new"]))
"""


def test_a_read_only_cache_is_still_read(tmp_path):
    from emobias.core.cache import Cache

    Cache(folder := tmp_path / "cache").put("scope", {"old": b"1"})
    folder.chmod(0o500)
    done = cli(*AS_A_USER, sys.executable, "-c", CACHING, folder)
    assert (done.stdout, done.stderr.count("Can't write to the cache")) == ("True {'old': b'1', 'new': b'2'}\n", 1)
    assert cli(*AS_A_USER, sys.executable, "-c", CACHING, folder / "none").stdout == "True {'new': b'2'}\n"


def test_what_must_be_written_is_named(copied, study_file, tmp_path):
    (copied / ".dvc/cache").chmod(0o500)
    done = cli(*AS_A_USER, "emobias", "run", study_file, "--out", copied, fails=True)
    assert done.stderr.startswith(f"Error: {copied / '.dvc/cache'} is read-only.")
    (hub := tmp_path / "hub").mkdir(0o500)
    command = "emobias", "run", study_file, "--out", tmp_path / "out", "--set", f"readers.encoder={MINILM}"
    assert "the hub's cache is read-only" in cli(*AS_A_USER, *command, fails=True, HF_HUB_CACHE=str(hub)).stderr


def test_windows_is_told_to_use_wsl_before_anything_is_written(study_file, tmp_path, monkeypatch):
    monkeypatch.setattr("emobias.pipeline.workspace.sys", type("sys", (), {"platform": "win32"}))
    with pytest.raises(emobias.EmobiasError, match="WSL"):
        bring(study_file, tmp_path / "out")
    assert not (tmp_path / "out").exists()
