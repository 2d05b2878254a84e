"""One new text with a history of 20, on the demo's ten dimensions. It needs the part `commands` to have run."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np
import polars as pl

from benchmarks.common import corpus, write_table
from benchmarks.speed.commands import DEMO
from benchmarks.speed.measuring import PAGE
from emobias.encoders.transformer import encode
from emobias.registry.predictor import load

REQUESTS = 100


def median_ms(answer, texts):
    answer("A first text.")
    seconds = []
    for text in texts:
        started = time.perf_counter()
        answer(text)
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds))


def run():
    folder, texts = DEMO / "models/demo/readers", sorted(set(corpus("isear").texts_in()))[::70][:REQUESTS]
    predictor, history = load(folder), pl.read_csv(DEMO / "rows.csv").drop("age", "gender", "emotion", "planted_topic")

    def records(text):
        return [*history.to_dicts(), {"reader": history["reader"][0], "text": text}]

    alone = median_ms(lambda text: encode((predictor.model.encoder, [text])), texts)
    times = {"Python": median_ms(lambda text: predictor.answer(pl.DataFrame(records(text))), texts)}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        ["mlflow", "models", "serve", "-m", folder, "--env-manager", "local", "--port", str(port)],
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=8), timeout=120
        )
        times["HTTP"] = median_ms(
            lambda text: client.post("invocations", json={"dataframe_records": records(text)}).raise_for_status(), texts
        )
    finally:
        os.killpg(server.pid, signal.SIGTERM)
    rows = [[name, ms, alone, ms - alone] for name, ms in times.items()]
    write_table(PAGE, "serving", ["through", "median (ms)", "the encoder alone", "on top"], rows)
