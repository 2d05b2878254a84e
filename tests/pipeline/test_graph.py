"""Which stages a corpus runs, and which a change of code runs again."""

import json
import re
import shutil

import pytest
from ruamel.yaml import YAML
from support import ROOT, cli, edit_params, rated_table

import emobias
from emobias.core.imports import PACKAGE, files_behind
from emobias.pipeline.plan import STAGES, read_plan

PUBLISHING = {"report", "overview", "transfer"}


def ran(done):
    return re.findall(r"Running stage '([\w@]+)", done.stdout)


def test_the_plan_knows_the_graph():
    graph = YAML().load(ROOT / "dvc.yaml")["stages"]
    lists = {name: re.search("rated|labelled|$", stage.get("foreach", ""))[0] or None for name, stage in graph.items()}
    assert list(lists.items()) == list(STAGES.items())
    assert all(f"work/.code/{name}" in stage.get("do", stage)["deps"] for name, stage in list(graph.items())[1:])


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("reporting/page.html", PUBLISHING),
        ("readers/networks/towers.py", {"scenarios", "readers"}),
        ("readers/models/known_readers.py", {"readers"}),
        ("topics/mitigations/reweighting.py", {"audit", "transfer"}),
        ("topics/clustering.py", {"topics"}),
        ("corpus/catalog/schemes.toml", {"ingest"}),
        ("cli/models.py", set()),
    ],
)
def test_code_is_a_dependency_of_the_stages_that_run_it(file, stages):
    """The last stages load the studies' results, and so depend on the code that defines them too."""
    costly = {"ingest", "features", "topics", "scenarios", "readers", "audit", "transfer"} | stages
    found = {stage for stage in costly if PACKAGE / file in files_behind(f"emobias.pipeline.stages.{stage}")}
    assert found == stages


def test_a_model_carries_only_what_inference_imports(workspace):
    code = workspace / "models/study/readers/code/emobias"
    packages = {path.name for path in code.iterdir() if path.is_dir()} - {"__pycache__"}
    assert packages == {"inference", "encoders", "files", "corpus", "core"}
    assert not [name for name in ("corpus/catalog", "corpus/gates", "files/read.py") if (code / name).exists()]


@pytest.mark.slow
def test_a_changed_file_reruns_its_stages_and_no_training(copied, tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "changed/emobias")
    page = package / "reporting/page.html"
    page.write_text(page.read_text().replace("</title>", " again</title>"))
    (copied / ".emobias/code").unlink()
    (copied / ".emobias/code").symlink_to(package)
    done = cli("dvc", "repro", cwd=copied, PYTHONPATH=str(package.parent))
    assert sorted(ran(done)) == ["overview", "prepare", "register@study", "report@study"]
    assert " again</title>" in (copied / "results/study/report.html").read_text()


@pytest.mark.slow
def test_a_corpus_runs_only_its_own_stages_also_when_it_is_added_by_hand(tmp_path):
    table, out = rated_table(), tmp_path / "out"
    results = emobias.run(table.select("text", "emotion").unique(), out, "labels", effort="quick")
    stages = set(cli("dvc", "stage", "list", "--name-only", cwd=out).stdout.split())
    assert "audit@labels" in stages
    assert not stages & {"features@labels", "scenarios@labels", "readers@labels"}
    assert list(results.readers) == ["skipped"]

    (out / "data/ratings").mkdir()
    table.select("reader", "text", "joy").write_csv(out / "data/ratings/ratings.csv")
    edit_params(out, {"corpora.ratings": {"file": "ratings.csv"}})
    assert not [stage for stage in ran(cli("dvc", "repro", cwd=out)) if stage.endswith("@labels")]
    first = json.loads((out / "results/ratings/readers.json").read_bytes())
    assert first["r2"]["PROFILE"] > 20
    assert read_plan(out) == {"planned": ["labels", "ratings"], "rated": ["ratings"], "labelled": ["labels"]}
    assert "readers@ratings" in ran(cli("dvc", "repro", cwd=out))
    assert json.loads((out / "results/ratings/readers.json").read_bytes()) == first

    edit_params(out, {"corpora": {"labels": {"file": "labels.parquet"}}})
    cli("dvc", "repro", cwd=out)
    assert "ratings" not in cli("dvc", "stage", "list", "--name-only", cwd=out).stdout


@pytest.mark.slow
def test_a_run_leaves_the_checkout_clean(tmp_path):
    cli("git", "clone", "--quiet", ROOT, clone := tmp_path / "clone")
    # What `make run` does, in this environment. A quicker effort is committed first, for the test's time.
    (clone / "params.yaml").write_text((clone / "params.yaml").read_text().replace("standard", "quick"))
    cli("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-am", "Be quick", cwd=clone)
    cli("python", "-m", "emobias.pipeline", cwd=clone)
    cli("emobias", "run", "demo", cwd=clone)
    assert (clone / "results/demo/report.html").exists()
    assert not ran(cli("dvc", "repro", cwd=clone))
    assert cli("git", "status", "--porcelain", cwd=clone).stdout == ""
    cli("dvc", "exp", "run", "--temp", "--name", "lenient", "-S", "audit.tolerance=9", "audit@demo", cwd=clone)
    assert "audit.tolerance" in cli("dvc", "exp", "diff", "lenient", cwd=clone).stdout
