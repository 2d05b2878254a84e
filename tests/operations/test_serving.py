import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import IN_IDS, IN_TEXTS, cli, free_port, started, wait_until

import emobias

pytestmark = pytest.mark.slow

ASKED = [{"reader": IN_IDS, "text": f"We won the cup {IN_TEXTS}!"}, {"reader": "other", "text": "The exam is today."}]
HISTORY = [{"reader": IN_IDS, "text": "It rained.", "joy": 4, "fear": 0}, {"reader": IN_IDS, "text": "No.", "joy": 3}]


@pytest.fixture(scope="module")
def server(workspace, tmp_path_factory):
    """Starts a kind of model once, and gives the function that posts to it."""
    log, ports = tmp_path_factory.mktemp("serving"), {}

    def post(kind="readers", **request):
        if kind not in ports:
            port = ports[kind] = free_port()
            serve = "mlflow", "models", "serve", "-m", f"models:/study-{kind}@champion", "--env-manager", "local"
            where = {"log": log / kind, "cwd": workspace, "MLFLOW_TRACKING_URI": "sqlite:///mlflow.db"}
            stack.enter_context(started(*serve, "--port", port, **where))
            wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/ping").is_success)
        return httpx.post(f"http://127.0.0.1:{ports[kind]}/invocations", timeout=120, **request)

    with ExitStack() as stack:
        yield post
    assert not [kind for kind in ports if "zqx" in (log / kind).read_text()]


def body(records, form="dataframe_records"):
    columns = list(dict.fromkeys(chain(*records)))
    rows = [[record.get(column) for column in columns] for record in records]
    if form == "csv":
        csv.writer(stream := io.StringIO()).writerows([columns, *rows])
        return {"content": stream.getvalue(), "headers": {"Content-Type": "text/csv"}}
    return {"json": {form: {"columns": columns, "data": rows} if form == "dataframe_split" else records}}


def told(reader, joy, field="reader"):
    return [{field: reader, "text": text, "joy": joy} for text in ("It rained.", "Lunch was late.")]


def asked(reader, field="reader"):
    return [{field: reader, "text": "We won the cup!"}]


@pytest.mark.parametrize("kind", ["readers", "labels"])
def test_http_gives_the_command_lines_numbers(workspace, server, tmp_path, kind):
    rows, history = (ASKED, HISTORY) if kind == "readers" else ([{"text": row["text"]} for row in ASKED], [])
    pl.DataFrame(rows).write_csv(tmp_path / "asked.csv")
    pl.DataFrame(HISTORY).write_csv(tmp_path / "history.csv")
    more = ["--history", tmp_path / "history.csv"] if history else []
    done = cli("emobias", "predict", f"models:/study-{kind}@champion", tmp_path / "asked.csv", *more, cwd=workspace)
    served = pl.DataFrame(server(kind, **body([*history, *rows])).json()["predictions"])
    assert_frame_equal(served, pl.read_csv(io.StringIO(done.stdout)), check_dtypes=False, check_column_order=False)
    assert served["text_unfamiliar"].dtype == pl.Boolean
    for records in ([{"reader": IN_IDS}], [rows[0] | {"text": " "}], [rows[0], {}]):
        assert "text" in refusal(server(kind, **body(records)))


@pytest.mark.parametrize("form", ["dataframe_records", "dataframe_split", "inputs", "csv"])
@pytest.mark.parametrize(
    "records",
    [
        told("007", 4) + told("7", 0) + asked("007") + asked("7"),
        told("007", 4) + told(7, 0) + asked("007") + asked(7),
        told(2**53 + 1, 4) + told(2**53, 0) + asked(2**53 + 1) + asked(2**53),
        told("ANN", 4) + told("bob", 0) + asked("Ann") + asked("BOB"),
        told("NA", 4) + told("AB", 0) + asked("NA") + asked("AB"),
        told("007", 4, "Reader") + told("7", 0, "Reader") + asked("007", "Reader") + asked("7", "Reader"),
        told("a", 4) + told("b", 0, "READER") + asked("a", "Reader") + asked("b"),
        [{"reader": "a", "Text": row["text"], "JOY": 4} for row in told("a", 4)]
        + told("b", 0)
        + asked("a")
        + asked("b"),
        [
            {"reader": row["reader"], "text": row["text"], "dimension": "joy", "value": row["joy"]}
            for row in told("a", 4) + told("b", 0)
        ]
        + asked("a")
        + asked("b"),
    ],
    ids=["zeros", "text and number", "long", "capitals", "initials", "Reader", "mixed", "JOY", "stacked"],
)
def test_each_reader_gets_their_own_prediction(workspace, server, form, records):
    model = emobias.load(workspace / "models/study/readers")
    expected = model.predict(pl.DataFrame(asked("a") + asked("b")), pl.DataFrame(told("a", 4) + told("b", 0)))
    answer = server(**body(records, form))
    assert answer.is_success, answer.text
    served = answer.json()["predictions"]
    assert [row["joy_predicted"] for row in served] == pytest.approx(expected["joy_predicted"].to_list(), abs=2e-4)
    assert [row["history_texts"] for row in served] == [2, 2]
    assert served[0]["joy_predicted"] > served[1]["joy_predicted"] + 0.1


@pytest.mark.parametrize("kind", ["readers", "labels"])
def test_the_request_on_a_models_card_can_be_pasted(workspace, server, kind):
    port, card = (
        server(kind, **body(asked("a"))).url.port,
        (workspace / "models/study" / kind / "README.md").read_text(),
    )
    command = card.partition("```sh\n")[2].rpartition("```")[0].replace(":5001/", f":{port}/")
    (row,) = json.loads(cli("sh", "-ec", command).stdout)["predictions"]
    assert row["history_texts"] == 1 if kind == "readers" else row["emotion_predicted"]


def test_eight_clients_each_get_their_own_answer(server):
    bodies = [body(told("a", number % 5) + asked("a")) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        alone = [server(**one).json() for one in bodies[:5]]
        assert list(pool.map(lambda one: server(**one).json(), bodies)) == alone * 8
    assert len(set(map(str, alone))) == 5


def refusal(answer):
    """MLflow puts the request before the model's own message."""
    assert answer.status_code == 400, answer.text
    return answer.json()["message"].rpartition("Error: ")[2]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (told("a", 99) + asked("a"), "'joy'"),
        (told("a", "lots") + asked("a"), "'joy'"),
        (told("a", 4) + asked("b", "raeder"), "'raeder', where this model has 'reader'"),
        (told("a", 4) + asked("b", "user_id"), "knows readers by 'reader'"),
        (told("a", 4, "who") + asked("b", "who"), "knows readers by 'reader'"),
        ([{"reader": "a", "text": "No.", "jyo": 4}, *told("a", 4), *asked("a")], "'jyo', where this model has 'joy'"),
        ([{"reader": "a", "text": "No.", "gladness": 4}, *asked("a")], "'gladness': 1 row with what may be a rating"),
        (told("007", 4) + asked(7), "the same number"),
        (told(2**53, 4) + asked(2**53 + 1) + asked(None), "in quotes in JSON"),
    ],
)
def test_a_request_that_could_be_misread_is_refused(server, records, message):
    assert message in refusal(server(**body(records)))


def test_a_remote_mlflow_server_gets_the_models(copied, study_file, tmp_path):
    port = free_port()
    command = "mlflow", "server", "--port", port, "--workers", 1, "--backend-store-uri", "sqlite:///server.db"
    remote = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}"}
    with started(*command, log=tmp_path / "log", cwd=tmp_path, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
        wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/health").is_success)
        assert "version 1 is champion" in cli("emobias", "run", study_file, "--out", copied, **remote).stdout
        done = cli("emobias", "predict", "models:/study-labels@champion", study_file, cwd=tmp_path, **remote)
        assert done.stdout.count("\n") == 2401
        assert "none to go back to" in cli("emobias", "rollback", "study-labels", fails=True, **remote).stderr
    assert not (copied / "mlflow.db").exists()
    done = cli("emobias", "run", study_file, "--out", copied, fails=True, **remote)
    assert (done.returncode, done.stderr.count("\n")) == (75, 1)
    assert "Check MLFLOW_TRACKING_URI and the server" in done.stderr
