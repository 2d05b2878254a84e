import io

import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import IN_IDS, IN_TEXTS, cli, free_port, started, wait_until

pytestmark = pytest.mark.slow

ASKED = [{"reader": IN_IDS, "text": f"We won the cup {IN_TEXTS}!"}, {"reader": "other", "text": "The exam is today."}]
HISTORY = [{"reader": IN_IDS, "text": "It rained.", "joy": 4, "fear": 0}, {"reader": IN_IDS, "text": "No.", "joy": 3}]


@pytest.mark.parametrize("kind", ["readers", "labels"])
def test_http_gives_the_command_lines_numbers(workspace, tmp_path, kind):
    port, log, model = free_port(), tmp_path / "log", f"models:/study-{kind}@champion"
    asked, history = (ASKED, HISTORY) if kind == "readers" else ([{"text": row["text"]} for row in ASKED], [])
    pl.DataFrame(asked).write_csv(tmp_path / "asked.csv")
    pl.DataFrame(HISTORY).write_csv(tmp_path / "history.csv")
    more = ["--history", tmp_path / "history.csv"] if history else []
    expected = pl.read_csv(
        io.StringIO(cli("emobias", "predict", model, tmp_path / "asked.csv", *more, cwd=workspace).stdout)
    )

    def post(records):
        return httpx.post(f"http://127.0.0.1:{port}/invocations", json={"dataframe_records": records}, timeout=120)

    serve = "mlflow", "models", "serve", "-m", model, "--env-manager", "local", "--port", port
    with started(*serve, log=log, cwd=workspace, MLFLOW_TRACKING_URI="sqlite:///mlflow.db"):
        wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/ping").is_success)
        served = pl.DataFrame(post([*history, *asked]).json()["predictions"])
        assert_frame_equal(served, expected, check_dtypes=False, check_column_order=False)
        bad = [("text", [{"reader": IN_IDS}]), ("text", [asked[0] | {"text": " "}]), ("text", [asked[0], {}])]
        if history:
            bad += [("joy", [asked[0], history[0] | {"joy": value}]) for value in (99, "lots")]
        for field, records in bad:
            answer = post(records)
            assert (answer.status_code, field in answer.json()["message"]) == (400, True), answer.text
    assert "zqx" not in log.read_text()


def test_a_remote_mlflow_server_gets_the_models(copied, study_file, tmp_path):
    port = free_port()
    server = "mlflow", "server", "--port", port, "--workers", 1, "--backend-store-uri", "sqlite:///server.db"
    remote = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}"}
    with started(*server, log=tmp_path / "log", cwd=tmp_path, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
        wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/health").is_success)
        assert "version 1 is champion" in cli("emobias", "run", study_file, "--out", copied, **remote).stdout
        done = cli("emobias", "predict", "models:/study-labels@champion", study_file, cwd=tmp_path, **remote)
        assert done.stdout.count("\n") == 2401
        assert "none to go back to" in cli("emobias", "rollback", "study-labels", fails=True, **remote).stderr
    assert not (copied / "mlflow.db").exists()
    done = cli("emobias", "run", study_file, "--out", copied, fails=True, **remote)
    assert (done.returncode, done.stderr.count("\n")) == (75, 1)
    assert "Check MLFLOW_TRACKING_URI and the server" in done.stderr
