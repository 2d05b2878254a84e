"""Outside the checkout: from a wheel, from a git URL, and a saved model with only its own requirements."""

import io
import json
import sys
import tomllib

import httpx
import polars as pl
import pytest
from environments import new_environment
from polars.testing import assert_frame_equal
from support import ONE_CORE, ROOT, SETTINGS, cli, free_port, started, wait_until

import emobias

pytestmark = pytest.mark.slow


def test_a_wheel_and_a_git_url_work_outside_the_checkout(workspace, study_file, tmp_path):
    """With only the declared dependencies, and on two cores, as a user has."""
    cli(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    programs = new_environment(tmp_path / "venv", declared)
    clean = {"cwd": tmp_path, "PYTHONPATH": "", "PATH": f"{programs}:/usr/bin:/bin"} | dict.fromkeys(ONE_CORE, "2")
    cli("pip", "install", "--quiet", "--no-index", *tmp_path.glob("*.whl"), **clean)
    assert "No module named 'pytest'" in cli("python", "-c", "import pytest", fails=True, **clean).stderr
    assert "study-readers version 1 is champion" in cli("emobias", "run", study_file, *SETTINGS, **clean).stdout

    out = tmp_path / "emobias-out"
    assert (out / ".emobias/code").resolve().is_relative_to(tmp_path / "venv")
    assert (out / "dvc.yaml").read_text() == (ROOT / "dvc.yaml").read_text()
    assert "BERTopic" in (out / "results/study/report.html").read_text()
    ours, theirs = (json.loads((root / "results/study/readers.json").read_bytes()) for root in (out, workspace))
    assert ours["r2"]["PROFILE"] == pytest.approx(theirs["r2"]["PROFILE"], abs=0.1)
    assert "Running stage" not in cli("dvc", "repro", **clean | {"cwd": out}).stdout

    cli("pip", "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", **clean)
    port, log = free_port(), tmp_path / "log"
    with started("emobias", "up", "--prefect-port", port, "--mlflow-port", free_port(), log=log, **clean):
        wait_until(lambda: "Ctrl-C" in log.read_text())
        api = f"http://127.0.0.1:{port}/api"
        command = "prefect", "deployment", "run", "pipeline/emobias", "--param", "corpus=study", "--watch"
        cli(*command, PREFECT_API_URL=api, **clean)
        assert httpx.get(f"{api}/artifacts/findings-study/latest").json()["data"].startswith("## study")


def test_models_load_with_only_their_own_requirements(workspace, study_file, tmp_path):
    models, texts = workspace / "models/study", pl.read_csv(study_file).select("text").head(3)
    programs = new_environment(tmp_path / "venv", (models / "readers/requirements.txt").read_text().split())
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
