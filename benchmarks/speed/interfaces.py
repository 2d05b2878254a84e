"""The same work through each interface, with the texts' vectors cached. It needs the part `commands` to have run."""

import time
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import httpx
import numpy as np

import emobias
from benchmarks.common import write_table
from benchmarks.speed.commands import DEMO
from benchmarks.speed.measuring import PAGE, command, environment, timed
from benchmarks.speed.serving import MODEL, free_port, served
from emobias.core.processes import process_group
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts

READERS = (1, 500)


def seconds(work):
    """The median of three."""
    clocks = []
    for _ in range(3):
        with timed() as clock:
            work()
        clocks.append(clock["seconds"])
    return f"{np.median(clocks):.{3 if np.median(clocks) < 0.1 else 1}f} s"


@contextmanager
def deployments():
    """Yields a function that starts a flow run, and waits for it."""
    port, log = free_port(), DEMO / "up.log"
    up = ["emobias", "up", "--out", DEMO, "--prefect-port", str(port), "--mlflow-port", str(free_port())]
    with process_group(up, log, 90, env=environment()) as process:
        while "Ctrl-C" not in log.read_text() and process.poll() is None:
            time.sleep(0.2)
        api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=60)
        token = api.get("csrf-token", params={"client": "benchmark"}).json()["token"]
        api.headers.update({"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "benchmark"})

        def run_flow(flow, **parameters):
            deployment = api.get(f"deployments/name/{flow}/emobias").json()["id"]
            run = api.post(f"deployments/{deployment}/create_flow_run", json={"parameters": parameters}).json()
            while (state := api.get(f"flow_runs/{run['id']}").json()["state_type"]) != "COMPLETED":
                if state in ("FAILED", "CRASHED"):
                    raise RuntimeError(f"The flow {flow} failed. See {DEMO}/.emobias/local/deployments.log.")
                time.sleep(0.2)

        yield run_flow


def run():
    with patch.dict("os.environ", EMOBIAS_CACHE=str(DEMO / "cache")):
        rows = _rows()
    header = ["through", "a run with nothing to do", *(f"predicting {100 * count:,} rows" for count in READERS)]
    write_table(PAGE, "interfaces", header, [[name, *cells] for name, cells in rows.items()])


def _rows():
    texts, model = simulate_texts(400, 0.55, 0), emobias.load(MODEL)
    with served() as post, deployments() as run_flow:
        rows = {
            "the command line": [seconds(partial(command, "emobias", "run", "demo", cwd=DEMO))],
            "Python": [seconds(partial(emobias.run, "demo", DEMO))],
            "HTTP": ["–"],
            "a deployment": [seconds(partial(run_flow, "pipeline"))],
        }
        for count in READERS:
            asked = simulate_ratings(texts, count, 100, 1, 1).select("reader", "text")
            told = simulate_ratings(texts, count, 20, 1, 2).drop("age", "gender", "emotion", "planted_topic")
            asked.write_csv(file := DEMO / "asked.csv")
            told.write_csv(history := DEMO / "told.csv")
            works = (
                partial(command, "emobias", "predict", MODEL, file, "--history", history),
                partial(model.predict, asked, told),
                partial(post, told.to_dicts() + asked.to_dicts()),
                partial(run_flow, "batch-scoring", model="demo-readers", file=str(file), history=str(history)),
            )
            for cells, work in zip(rows.values(), works, strict=True):
                cells.append(seconds(work))
    return rows
