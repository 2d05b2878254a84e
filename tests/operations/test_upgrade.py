"""A workspace that a real install of 0.2.0 made, after emobias was upgraded in that environment."""

import io
import json
import shutil
import subprocess
from types import SimpleNamespace

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import ROOT, RUN_OPTIONS, cli

from benchmarks.previous import RELEASE, install, install_previous

pytestmark = pytest.mark.slow

OWN_STAGE = "  count:\n    cmd: wc -c results/study/report.html > size.txt\n    deps: [results/study/report.html]\n"
THROUGH_MLFLOW = (
    "import sys, emobias, mlflow, pandas;"
    "print(mlflow.pyfunc.load_model(sys.argv[1]).predict(pandas.read_csv(sys.argv[2])).to_csv(index=False), end='')"
)


def printed(*command, **options):
    return pl.read_csv(io.StringIO(cli(*command, PYTHONPATH="", **options).stdout))


def predictions(old):
    predict = old.programs / "emobias", "predict", "--workspace", old.root
    return [
        printed(*predict, "models:/study-readers/1", old.rows, "--history", old.history),
        printed(*predict, "models:/study-labels/1", old.rows),
        printed(old.programs / "python", "-c", THROUGH_MLFLOW, old.model, old.rows),
    ]


@pytest.fixture(scope="module")
def old(study_file, tmp_path_factory):
    if subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True).returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("upgrade")
    old = SimpleNamespace(programs=install_previous(folder), root=folder / "out", model=folder / "model")
    old.rows, old.history, table = folder / "rows.csv", folder / "history.csv", pl.read_csv(study_file)
    table.select("reader", "text").head(5).write_csv(old.rows)
    table.select("reader", "text", "joy").tail(-5).head(30).write_csv(old.history)
    options = *RUN_OPTIONS, "--set", "topic_names.study.football=the game"
    cli(old.programs / "emobias", "run", study_file, "--out", old.root, *options, PYTHONPATH="")
    shutil.copytree(old.root / "models/study/readers", old.model)
    old.predictions, old.scores = predictions(old), json.loads((old.root / "results/study/readers.json").read_bytes())
    old.copy = shutil.copytree(old.root, folder / "copy", True, shutil.ignore_patterns("mlflow.db", "mlruns"))
    install(old.programs, ROOT)
    return old


def test_it_runs_again_and_its_models_predict_as_before(old, study_file):
    as_then = "--set", "networks.patience_epochs=1000"
    done = cli(old.programs / "emobias", "run", study_file, "--out", old.root, *as_then, PYTHONPATH="")
    assert "study-readers version 2 is champion" in done.stdout
    assert "Running stage" not in cli("dvc", "repro", cwd=old.root).stdout
    assert "the game" in (old.root / "results/study/report.html").read_text()
    scores = json.loads((old.root / "results/study/readers.json").read_bytes())
    assert scores["r2"]["PROFILE"] > old.scores["r2"]["PROFILE"] - 0.5
    assert scores["r2"] | {"PROFILE": 0} == pytest.approx(old.scores["r2"] | {"PROFILE": 0}, abs=0.5)
    for before, now in zip(old.predictions, predictions(old), strict=True):
        assert_frame_equal(now.select(before.columns), before)
    assert not (old.root / "work/study/folds").exists()
    assert "word_removal:\n  gradient_reversal:\n" in (old.root / "params.yaml").read_text()
    assert cli("git", "status", "--porcelain", cwd=old.root).stdout == ""


def test_plain_dvc_upgrades_an_edited_graph_and_keeps_the_users_stage(old):
    graph = old.copy / "dvc.yaml"
    graph.write_text(edited := graph.read_text() + OWN_STAGE)
    assert "Run the same command again" in cli("dvc", "repro", cwd=old.copy, fails=True, PYTHONPATH="").stderr
    cli("dvc", "repro", cwd=old.copy, PYTHONPATH="")
    assert "the game" in (old.copy / "results/study/report.html").read_text()
    assert (old.copy / "size.txt").exists()
    assert (old.copy / ".emobias/local/replaced/dvc.yaml").read_text() == edited
