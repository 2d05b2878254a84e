"""`emobias run`, and DVC in the workspace that it makes."""

import json
import os
import re
import shutil

import polars as pl
import pytest
from ruamel.yaml import YAML
from support import IN_DEMOGRAPHICS, IN_IDS, IN_TEXTS, MARKERS, ROOT, RUN_OPTIONS, cli

from emobias.pipeline.job import Job
from emobias.pipeline.params import Params, defaults
from emobias.pipeline.reproduction import reconcile
from emobias.pipeline.workspace import Workspace


def ran(done):
    return re.findall(r"Running stage '(\w+)", done.stdout)


def test_a_run_ends_with_findings_models_and_the_report(first_run):
    workspace, done = first_run
    assert "Personal Emotional Bias helps" in done.stdout
    assert "study-readers version 1 is champion" in done.stdout
    assert "study-labels version 1 is champion" in done.stdout
    assert done.stdout.endswith(f"Report: {workspace / 'results/study/report.html'}\n")
    assert "Warning" not in done.stderr
    assert "Scale of 'fear', 'joy': 0 to 4" in done.stderr


def test_results_have_their_public_shape(workspace):
    readers, topics = (json.loads((workspace / f"results/study/{n}.json").read_bytes()) for n in ("readers", "topics"))
    assert list(readers["r2"]) == list(readers["f1"]) == ["AVG", "TXT", "TXT+DEM", "PEB", "TXT+PEB", "ALL", "PROFILE"]
    assert list(readers["alpha"]) == ["fear", "joy", "valence"]
    assert {name: list(curve) for name, curve in readers["r2_by_history"].items()} == {
        "TXT+PEB": ["1", "2", "5"],
        "PROFILE": ["1", "2", "5"],
    }
    assert (topics["count"], topics["outlier_share"]) == (8, 0)
    for method in ("baseline", "word_removal", "gradient_reversal"):
        assert topics["f1"]["emotion"][method]["in_topic"] > topics["f1"]["emotion"]["majority"]["in_topic"]
    tested = pl.read_parquet(workspace / "results/study/readers/predictions.parquet").filter(
        task="regression", scenario="PROFILE", part="test"
    )
    rating = pl.col("rating")
    r2 = 1 - ((rating - pl.col("predicted")) ** 2).mean() / rating.var(ddof=0)
    assert 100 * tested.group_by("dimension").agg(r2=r2)["r2"].mean() == pytest.approx(
        readers["r2"]["PROFILE"], abs=0.01
    )


def test_dvc_recomputes_nothing_and_shows_the_results(workspace, tmp_path):
    assert not ran(cli("dvc", "repro", cwd=workspace))
    assert "scenarios@study" in cli("dvc", "dag", "--dot", cwd=workspace).stdout
    assert "TXT+PEB" in cli("dvc", "metrics", "show", "--json", cwd=workspace).stdout
    cli("dvc", "plots", "show", "--out", tmp_path, cwd=workspace)
    assert "CrossTopic F1" in (tmp_path / "index.html").read_text()


def test_markers_stay_where_they_belong(first_run):
    workspace, done = first_run

    def holding(markers, *patterns):
        files = [path for pattern in patterns for path in workspace.glob(pattern) if path.is_file()]
        assert files
        return [path for path in files if any(marker.encode() in path.read_bytes() for marker in markers)]

    assert holding(MARKERS, "data/study/*")
    assert not holding(MARKERS, "models/**/*", "work/**/gate.json", "mlflow.db", "dvc.lock", "params.yaml")
    assert not holding([IN_IDS], "results/**/*", "mlruns/**/*", "overview.html")
    log = done.stdout + done.stderr + cli("git", "log", "--patch", cwd=workspace).stdout
    assert not [marker for marker in (IN_IDS, IN_DEMOGRAPHICS, IN_TEXTS) if marker in log]


def test_the_outer_repository_is_left_alone(workspace):
    assert cli("git", "status", "--porcelain", cwd=workspace.parent).stdout == "?? out/\n"
    assert cli("git", "status", "--porcelain", cwd=workspace).stdout == ""


def test_a_changed_setting_reruns_only_what_depends_on_it(copied):
    params = copied / "params.yaml"
    params.write_text(params.read_text().replace("topic_names: {}", "topic_names: {study: {football: the game}}"))
    assert sorted(ran(cli("dvc", "repro", cwd=copied))) == [
        "check_inputs",
        "check_models",
        "overview",
        "package",
        "register",
        "report",
    ]
    assert "the game" in (copied / "results/study/report.html").read_text()


def test_running_again_keeps_edits_and_fills_a_new_registry(copied, study_file):
    params = copied / "params.yaml"
    params.write_text(edited := "# My note.\n" + params.read_text().replace("gpu_share: 1.0", "gpu_share: 0.5"))
    done = cli("emobias", "run", study_file, "--out", copied)
    assert params.read_text() == edited
    assert re.findall(r"✓ (\w+)", done.stderr) == ["register"]
    assert "study-readers version 1 is champion" in done.stdout


def test_push_and_pull(copied, tmp_path):
    cli("dvc", "remote", "add", "--default", "mine", tmp_path / "remote", cwd=copied)
    cli("dvc", "push", cwd=copied)
    cli("git", "clone", copied, clone := tmp_path / "clone")
    cli("dvc", "remote", "add", "--default", "mine", tmp_path / "remote", cwd=clone)
    cli("dvc", "pull", cwd=clone)
    for name in ("data/study/study.csv", "results/study/report.html", "models/study/labels/MLmodel"):
        assert (clone / name).read_bytes() == (copied / name).read_bytes()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--set", "readers.encodr=x"], "did you mean 'encoder'"),
        (["--set", "seed=-1"], "seed: Input should be greater"),
        (["--rating", "joy=0:3", "--label", "emotion"], "column 'joy': "),
    ],
)
def test_bad_input_is_named_and_changes_nothing(workspace, study_file, more, cause):
    before = (workspace / "params.yaml").read_text()
    done = cli("emobias", "run", study_file, "--out", workspace, *more, fails=True)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert (workspace / "params.yaml").read_text() == before


def test_nothing_is_overwritten(workspace, study_file, tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    assert "isn't a workspace" in cli("emobias", "run", study_file, "--out", tmp_path, fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["params.yaml"]
    pl.read_csv(study_file).head(500).write_csv(namesake := tmp_path / "study.csv")
    assert "already has a corpus 'study'" in cli("emobias", "run", namesake, "--out", workspace, fails=True).stderr


def test_a_live_dvc_keeps_its_lock(copied, study_file):
    (lock := copied / ".dvc/tmp/rwlock").write_text(json.dumps({"write": {"work": {"pid": os.getpid(), "cmd": "dvc"}}}))
    assert "DVC is running" in cli("emobias", "run", study_file, "--out", copied, fails=True).stderr
    os.utime(lock, (0, 0))
    with Workspace(copied).locked("a test"):
        assert not lock.exists()


def test_changed_weights_rerun_their_stage(copied, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "classifier")
    job = Job("study", Params(corpora={"study": {}}), copied)
    job.record_weights("audit", [str(folder)])
    assert not reconcile(copied, job.params)
    (folder / "notes.txt").write_text("Retrained.")
    assert reconcile(copied, job.params)
    assert not (job.work("audit") / "weights.json").exists()


def test_a_newer_workspace_is_refused(copied, study_file):
    (copied / ".emobias/workspace.json").write_text('{"format": 99}')
    assert "Upgrade emobias" in cli("emobias", "run", study_file, "--out", copied, *RUN_OPTIONS, fails=True).stderr


def test_a_gate_stops_dvc_before_any_training(copied):
    params = copied / "params.yaml"
    params.write_text(
        params.read_text().replace(
            "    file: study.csv", "    file: study.csv\n    ratings: ['joy=0:3']\n    labels: [emotion]"
        )
    )
    done = cli("dvc", "repro", "scenarios@study", cwd=copied, fails=True)
    assert ran(done) == ["prepare", "ingest", "check_corpus"]
    assert re.search(r"study.csv, column 'joy': \d+ rows with a rating outside 0 to 3 \(rows \d+, ", done.stderr)


def test_the_shipped_params_are_the_defaults():
    shipped = YAML().load(ROOT / "params.yaml")
    assert Params.parse(shipped) == Params(corpora={"demo": {}})
    assert shipped == defaults() | {"corpora": {"demo": {}}}


def test_the_demo_has_the_bytes_that_data_dvc_records(tmp_path):
    cli("emobias", "fetch", "demo", "--out", tmp_path)
    cli("dvc", "init", "--no-scm", cwd=tmp_path)
    cli("dvc", "add", "data", cwd=tmp_path)
    assert YAML().load(tmp_path / "data.dvc") == YAML().load(ROOT / "data.dvc")


@pytest.mark.slow
def test_an_experiment_is_promoted_only_once_it_is_kept(copied, study_file):
    done = cli("dvc", "exp", "run", "--temp", "--name", "strict", "-S", "audit.max_tokens=32", cwd=copied)
    assert "an experiment never promotes" in done.stderr
    assert "strict" in cli("dvc", "exp", "list", cwd=copied).stdout
    assert "max_tokens: 32" not in (copied / "params.yaml").read_text()
    cli("dvc", "exp", "apply", "strict", cwd=copied)
    assert "study-labels version 1 is champion" in cli("emobias", "run", study_file, "--out", copied).stdout
