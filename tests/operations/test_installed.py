"""Outside the checkout: from a wheel, from a git URL, and a saved model with only its own requirements."""

import io
import json
import shutil
import sys

import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import ROOT, RUN_OPTIONS, SETTINGS, cli, free_port, started, wait_until

import emobias

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _compiled_on_first_use(monkeypatch):
    """Compiling every installed module would take minutes."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def new_environment(folder, *wanted):
    cli(sys.executable, "-m", "venv", folder)
    pip = folder / "bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"
    cli(*pip, *wanted, PYTHONPATH="")
    return folder / "bin", pip


def test_a_wheel_and_a_git_url_work_outside_the_checkout(workspace, study_file, tmp_path):
    cli(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    programs, pip = new_environment(tmp_path / "venv", *tmp_path.glob("*.whl"))
    clean = {"cwd": tmp_path, "PYTHONPATH": "", "PATH": f"{programs}:/usr/bin:/bin"}
    assert "demo (simulated data)" in cli("emobias", "run", "demo", *SETTINGS, **clean).stdout

    out = tmp_path / "emobias-out"
    assert (out / ".emobias/code").resolve().is_relative_to(tmp_path / "venv")
    assert (out / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()
    cli(*pip, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    added = cli("emobias", "run", study_file, *RUN_OPTIONS, **clean)
    assert "study-readers version 1 is champion" in added.stdout
    assert "demo (simulated)" in (out / "overview.html").read_text()
    ours, theirs = (json.loads((root / "results/study/readers.json").read_bytes()) for root in (out, workspace))
    assert ours["r2"] == pytest.approx(theirs["r2"], abs=0.1)
    assert "Running stage" not in cli("dvc", "repro", **clean | {"cwd": out}).stdout

    port, log = free_port(), tmp_path / "log"
    with started("emobias", "up", "--prefect-port", port, "--mlflow-port", free_port(), log=log, **clean):
        wait_until(lambda: "Ctrl-C" in log.read_text())
        api = f"http://127.0.0.1:{port}/api"
        command = "prefect", "deployment", "run", "pipeline/emobias", "--param", "corpus=study", "--watch"
        cli(*command, PREFECT_API_URL=api, **clean)
        assert httpx.get(f"{api}/artifacts/findings-study/latest").json()["data"].startswith("## study")
    shutil.rmtree(tmp_path / "venv")


def test_models_load_with_only_their_own_requirements(workspace, study_file, tmp_path):
    models, texts = workspace / "models/study", pl.read_csv(study_file).select("text").head(3)
    programs, _ = new_environment(tmp_path / "venv", "--requirement", models / "readers/requirements.txt")
    assert (
        "No module named 'emobias'"
        in cli(programs / "python", "-c", "import emobias", fails=True, PYTHONPATH="").stderr
    )
    script = (
        "import sys, mlflow, pandas;"
        "print(mlflow.pyfunc.load_model(sys.argv[1]).predict(pandas.read_csv(sys.stdin)).to_csv(index=False), end='')"
    )
    for kind in ("readers", "labels"):
        done = cli(
            programs / "python", "-c", script, models / kind, stdin=texts.write_csv(), cwd=tmp_path, PYTHONPATH=""
        )
        assert_frame_equal(
            pl.read_csv(io.StringIO(done.stdout)), emobias.load(models / kind).predict(texts), abs_tol=2e-4
        )
    shutil.rmtree(tmp_path / "venv")
