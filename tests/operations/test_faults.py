import json
import os
import signal
from pathlib import Path

import polars as pl
import pytest
from ruamel.yaml import YAML
from support import ROOT, RUN_OPTIONS, cli, free_port, started, wait_until

from emobias.registry.saved import model_hash
from emobias.registry.tracking import connect

pytestmark = pytest.mark.slow

# Python runs a module of this name at start-up, so it is in every stage's process.
WATCHER = """
import os, re, signal, sys, traceback
from pathlib import Path

notes = Path(os.environ["WATCHER"])

def running_stage():
    files = " ".join(frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    return next(iter(re.findall(r"pipeline/stages/(\\w+)", files)), None)

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        address = arguments[0] if event == "socket.getaddrinfo" else arguments[1]
        host = address[0] if isinstance(address, tuple) else address
        if host not in ("127.0.0.1", "::1", "localhost") and not str(host).startswith("/"):
            (notes / f"connection to {host}").touch()
            raise OSError("refused by the test")
    elif event == "open" and "w" in str(arguments[1]) and "/out/" in (path := str(arguments[0])):
        if path.endswith((".json", ".partial", "MLmodel")) and (stage := running_stage()):
            if not (notes / stage).exists():
                os.write(os.open(path, os.O_WRONLY | os.O_CREAT), b'{"half')
                (notes / stage).touch()
                os.killpg(0, signal.SIGKILL)

sys.addaudithook(watch)
"""


def champions(root):
    with connect(root) as client:
        versions = [(one.name, int(one.version)) for one in client.search_model_versions()]
        return sorted(versions), [dict(model.aliases) for model in client.search_registered_models()]


def test_sigkill_in_every_stage_in_another_row_order_and_with_no_connection(workspace, study_file, tmp_path):
    """Each stage is killed once, halfway through the first file that it writes as text."""
    pl.read_csv(study_file).sample(fraction=1, shuffle=True, seed=0).write_csv(shuffled := tmp_path / "study.csv")
    (notes := tmp_path / "notes").mkdir()
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    stages = set(YAML().load(ROOT / "dvc.yaml")["stages"]) - {"transfer"}
    command, out, log = ("emobias", "run", shuffled, *RUN_OPTIONS), tmp_path / "out", tmp_path / "log"
    endings = []
    for _ in range(len(stages) + 1):
        with started(*command, "--out", out, log=log, PYTHONPATH=str(tmp_path), WATCHER=str(notes)) as process:
            endings.append(process.wait())
    assert endings == [-signal.SIGKILL] * len(stages) + [0], log.read_text()
    assert {path.name for path in notes.iterdir()} == stages
    for name in ("readers.json", "topics.json"):
        assert (out / "results/study" / name).read_text() == (workspace / "results/study" / name).read_text()
    for kind in ("readers", "labels"):
        assert model_hash(out / "models/study" / kind) == model_hash(workspace / "models/study" / kind)
    assert champions(out)[0] == [("study-labels", 1), ("study-readers", 1)]


def test_a_kill_while_the_registry_is_being_built(copied, study_file, tmp_path):
    command = "emobias", "run", study_file, "--out", copied
    with started(*command, log=tmp_path / "log") as process:
        wait_until(lambda: any(path.stat().st_size > 20_000 for path in copied.glob("mlflow.db.partial")), pause=0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert "version 1 is champion" in cli(*command).stdout


def test_two_runs_on_one_workspace_queue(copied, study_file, tmp_path):
    command, logs = ("emobias", "run", study_file, "--out", copied), (tmp_path / "first", tmp_path / "second")
    with started(*command, log=logs[0]) as first, started(*command, log=logs[1]) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert sum("Waiting for another run" in log.read_text() for log in logs) == 1
    assert champions(copied)[0] == [("study-labels", 1), ("study-readers", 1)]


def test_outside_failures_take_one_line_and_leave_the_champion(copied, study_file):
    command = "emobias", "run", study_file, "--out", copied
    cli(*command)
    before = champions(copied)

    # The system's own ENOSPC, for whichever file DVC or the run writes through this name.
    (full := copied / "data/study/study.csv.partial").symlink_to("/dev/full")
    done = cli(*command, fails=True)
    assert done.stderr == "Error: The disk is full. Free some space and run the same command again.\n"
    full.unlink()

    closed = f"http://127.0.0.1:{free_port()}"
    done = cli(*command, "--set", "readers.encoder=some/model", fails=True, HF_ENDPOINT=closed)
    assert (done.returncode, done.stderr.count("\n")) == (75, 1)
    assert "Can't load the model 'some/model'" in done.stderr
    assert champions(copied) == before
    assert "already" not in cli(*command).stderr
    assert (
        json.loads(Path(copied, "work/study/register/registry.json").read_bytes())["models"][0]["standing"]
        == "champion"
    )
