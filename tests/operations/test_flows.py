import logging
import re
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import httpx
import polars as pl
import psutil
import pytest
from browsing import browser_page
from support import cli, copy_of, free_port, started, wait_until

import emobias
from emobias.flows.servers import choose_port
from emobias.pipeline.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def up(workspace, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("up"), (free_port(), free_port())
    root, log = copy_of(workspace, folder / "copy"), folder / "log"
    options = "--out", root, "--prefect-port", ports[0], "--mlflow-port", ports[1], "--cron", "0 3 1 1 *"
    with started("emobias", "up", *options, log=log) as process:
        wait_until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
        prefect, mlflow = (f"http://127.0.0.1:{port}" for port in ports)
        assert f"Prefect: {prefect}\nMLflow:  {mlflow}/#/experiments/" in log.read_text()
        api = httpx.Client(base_url=f"{prefect}/api", timeout=60)
        token = api.get("csrf-token", params={"client": "test"}).json()["token"]
        api.headers.update({"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"})
        yield SimpleNamespace(root=root, api=api, prefect=prefect, mlflow=mlflow, process=psutil.Process(process.pid))
        process.send_signal(signal.SIGINT)
        assert process.wait(90) == 0
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def start(up, flow, state=None, **parameters):
    deployment = up.api.get(f"deployments/name/{flow}/emobias").json()["id"]
    return up.api.post(f"deployments/{deployment}/create_flow_run", json={"parameters": parameters, "state": state})


def finished(up, run, *awaited):
    def ended():
        state = up.api.get(f"flow_runs/{run}").json()["state"]
        return state if state["type"] in ("COMPLETED", "FAILED", "CRASHED") else None

    def listed(kind):
        return up.api.post(f"{kind}/filter", json={"flow_runs": {"id": {"any_": [run]}}}).json()

    def settled():
        """The server records tasks in batches, some time after they ran."""
        tasks = listed("task_runs")
        recorded = {task["name"] for task in tasks if task["state_type"] in ("COMPLETED", "FAILED")}
        return len(recorded) == len(tasks) and recorded >= set(awaited) and [tasks]

    state, (tasks,) = wait_until(ended, pause=1), wait_until(settled, 120, pause=1)
    logs = up.api.post("logs/filter", json={"logs": {"flow_run_id": {"any_": [run]}}}).json()
    return SimpleNamespace(
        state=state,
        name=up.api.get(f"flow_runs/{run}").json()["name"],
        warnings=[line["message"] for line in logs if line["level"] == logging.WARNING],
        tasks={task["name"]: task for task in tasks},
        artifacts={one["description"]: str(one["data"]) for one in listed("artifacts")},
        log="\n".join(line["message"] for line in logs),
    )


def test_a_run_from_the_ui_shows_its_stages_and_links_to_mlflow(up):
    deployment = up.api.get("deployments/name/pipeline/emobias").json()
    assert deployment["schedules"][0]["schedule"]["cron"] == "0 3 1 1 *"
    with browser_page() as page:
        page.goto(f"{up.prefect}/deployments/deployment/{deployment['id']}")
        page.get_by_role("button", name="Run", exact=True).first.click()
        with page.expect_response("**/create_flow_run") as created:
            page.get_by_text("Quick run").click()
        run = finished(up, created.value.json()["id"], "register@study")
        for link, shown in (("Scores", "About this run"), ("The readers model", "the reader alone")):
            page.goto(re.search(r"\((.*)\)", run.artifacts[f"{link} of study"])[1])
            page.get_by_text(shown).wait_for(timeout=90_000)
            page.get_by_role("link", name="Model registry").wait_for()
    assert run.state["type"] == "COMPLETED", run.log
    assert (run.tasks["scenarios@study"]["state_name"], run.tasks["register@study"]["state_name"]) == (
        "Cached",
        "Completed",
    )
    assert "study-readers version 1 is champion" in run.log
    assert "a rating outside 0 to 4" in run.artifacts["The checks that passed in check_corpus@study"]
    assert "Personal Emotional Bias helps" in run.artifacts["Findings on study"]
    recorded = run.artifacts["Scores of study"].rpartition("/")[2].partition("?")[0]
    assert "emobias report" in httpx.get(f"{up.mlflow}/get-artifact?path=report.html&run_uuid={recorded}").text
    assert "zqx" not in run.log + str(run.artifacts)


def test_parameters_make_an_experiment_and_do_not_stay(up, tiny_model):
    before = {name: (up.root / name).read_text() for name in ("params.yaml", "dvc.lock", "results/study/topics.json")}
    assert start(up, "topic-audit", classifier="oracle").status_code == 409
    started_run = start(up, "topic-audit", encoder=tiny_model, word_removal=[], gradient_reversal=[])
    run = finished(up, started_run.json()["id"], "scenarios@study", "audit@study")
    assert run.state["type"] == "COMPLETED", run.log
    assert (run.tasks["scenarios@study"]["state_name"], run.tasks["audit@study"]["state_name"]) == (
        "Cached",
        "Completed",
    )
    assert "an experiment never promotes" in run.log
    assert re.fullmatch(r"all corpora, encoder=tiny0, word_removal=\[], gradient_reversal=\[] \(\w{8}\)", run.name)
    assert before == {name: (up.root / name).read_text() for name in before}
    name = run.artifacts["Findings on study"].split("`")[-2]
    assert "audit.word_removal" in cli("dvc", "exp", "diff", name, cwd=up.root).stdout
    assert "Report of study" in run.artifacts


@pytest.mark.parametrize("flow", ["pipeline", "reader-study", "topic-audit", "batch-scoring"])
def test_a_deployment_and_each_of_its_fields_explain_themselves(up, flow):
    deployment = up.api.get(f"deployments/name/{flow}/emobias").json()
    assert 60 < len(deployment["description"]) < 400
    assert "Args" not in deployment["description"]
    fields = deployment["parameter_openapi_schema"]["properties"]
    assert [name for name, field in fields.items() if len(field.get("description", "")) < 30] == []


def test_submissions_at_once_are_each_taken_once(up):
    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2099-01-01T00:00:00Z"}}
    before = up.api.post("flow_runs/count", json={}).json()
    with ThreadPoolExecutor(8) as pool:
        assert {one.status_code for one in pool.map(lambda _: start(up, "pipeline", later), range(40))} == {201}
    assert up.api.post("flow_runs/count", json={}).json() == before + 40


def test_a_run_says_what_it_waits_for(up):
    def waiting():
        state = up.api.get(f"flow_runs/{run}").json()["state"]
        return state["name"] == "Waiting" and state["message"]

    with Workspace(up.root).locked("a long study"):
        run = start(up, "pipeline", corpus="absent").json()["id"]
        assert "to finish: a long study, since" in wait_until(waiting, pause=1)
    assert "has no corpus 'absent'" in finished(up, run).state["message"]


def test_a_usual_port_that_is_taken_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as server:
        taken = server.getsockname()[1]
        assert choose_port(None, taken, "--port", besides=taken + 1) > taken + 1
        with pytest.raises(emobias.EmobiasError, match="--port"):
            choose_port(taken, 5000, "--port")


def test_a_failed_gate_is_not_retried(up):
    settings = {"corpora.study.ratings": ["joy=0:3"], "corpora.study.labels": ["emotion"]}
    settings["corpora.study.skip"] = ["planted_topic=football"]
    run = finished(up, start(up, "pipeline", settings=settings).json()["id"], "check_corpus@study")
    assert (run.state["type"], run.tasks["check_corpus@study"]["run_count"]) == ("FAILED", 1)
    assert "a rating outside 0 to 3" in run.log
    assert "scenarios@study" not in run.tasks
    assert re.fullmatch(r"Dropped \d+: left out with --skip.", run.warnings[0])


def test_a_stage_that_was_killed_is_retried(up):
    def kill_the_worker():
        with suppress(psutil.NoSuchProcess):
            ours = up.process.children(recursive=True)
            return [one.kill() for one in ours if "emobias.pipeline.workers" in one.cmdline()]
        return None

    shutil.rmtree(up.root / "work/.code")
    started_run = start(up, "reader-study").json()["id"]
    wait_until(kill_the_worker, pause=0.02)
    run = finished(up, started_run, "prepare")
    assert (run.state["type"], run.tasks["prepare"]["run_count"]) == ("COMPLETED", 2)


def test_batch_scoring_uses_the_champion_and_shows_what_it_read(up, study_file):
    cli("emobias", "run", study_file, "--out", up.root)
    table = pl.read_csv(study_file).select("reader", "text", "joy")
    unanswered = table.head(3).with_columns(joy=None)
    pl.concat([table.head(20), unanswered]).write_csv(history := up.root / "history.csv")
    asked = {"model": "study-readers", "file": "data/study/study.csv", "history": history.name}
    run = finished(up, start(up, "batch-scoring", **asked).json()["id"])
    assert run.state["type"] == "COMPLETED", run.log
    (scored,) = (up.root / "scored").iterdir()
    expected = emobias.load(up.root / "models/study/readers").predict(study_file, history)
    assert pl.read_csv(scored)["joy_predicted"].equals(expected["joy_predicted"])
    assert run.warnings == ["Dropped 3 of the history: row without an answer or a text."]
    assert '"rows": 2400, "different texts": 200, "readers": 40' in run.artifacts["What was read"]
    assert f'"joy_predicted": {expected["joy_predicted"][0]}' in run.artifacts["The first predictions"]
    assert "zqx" not in run.log + str(run.artifacts)
