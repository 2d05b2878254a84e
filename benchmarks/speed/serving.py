"""One new text with a history of 20, on the demo's ten dimensions. It needs the part `commands` to have run."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import httpx
import numpy as np
import polars as pl

from benchmarks.common import corpus, write_table
from benchmarks.speed.commands import DEMO
from benchmarks.speed.measuring import PAGE, environment
from emobias.core.processes import process_group
from emobias.encoders.transformer import encode
from emobias.inference.checksums import STATE
from emobias.inference.predictor import Predictor
from emobias.inference.saved import load_state

REQUESTS = 200
MODEL = DEMO / "models/demo/readers"


def medians_ms(answers, texts):
    """They take turns, so that a busy moment of the machine falls on all of them."""
    seconds = np.empty((len(texts), len(answers)))
    for (row, column), _ in np.ndenumerate(seconds):
        time.sleep(0.01)  # Until the threads of the one before have stopped spinning.
        started = time.perf_counter()
        answers[column](texts[row])
        seconds[row, column] = time.perf_counter() - started
    return (1000 * np.median(seconds, axis=0)).tolist()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def served():
    """Yields a function that posts records."""
    port = free_port()
    command = ["mlflow", "models", "serve", "-m", MODEL, "--env-manager", "local", "--port", str(port)]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=8), timeout=120)
    with process_group(command, DEMO / "serving.log", env=environment()):
        yield lambda records: client.post("invocations", json={"dataframe_records": records}).raise_for_status()


def with_eight_clients(post, texts):
    """The median in milliseconds, and the requests in a second."""

    def timed(text):
        started = time.perf_counter()
        post(text)
        return time.perf_counter() - started

    started = time.perf_counter()
    with ThreadPoolExecutor(8) as clients:
        seconds = list(clients.map(timed, texts))
    return 1000 * float(np.median(seconds)), len(texts) / (time.perf_counter() - started)


def run():
    texts, predictor = sorted(set(corpus("isear").texts_in())), Predictor(load_state(MODEL / STATE))
    history = pl.read_csv(DEMO / "rows.csv").drop("age", "gender", "emotion", "planted_topic").to_dicts()
    specs = [predictor.model.encoder, *(view.spec for view in predictor.model.other_views)]

    def ask(answer, text):
        return answer([*history, {"reader": history[0]["reader"], "text": text}])

    with served() as post:
        answers = [
            lambda text: [encode((spec, [text])) for spec in specs],
            partial(ask, lambda records: predictor.answer(pl.DataFrame(records))),
            partial(ask, post),
        ]
        alone, *others = medians_ms(answers, texts[::35][:REQUESTS])
        crowded, rate = with_eight_clients(answers[-1], texts[1::35][:REQUESTS])
    rows = [[name, ms, alone, ms - alone, 1000 / ms] for name, ms in zip(("Python", "HTTP"), others, strict=True)]
    rows.append(["HTTP, eight clients", crowded, None, None, rate])
    write_table(PAGE, "serving", ["through", "median (ms)", "the encoders alone", "on top", "requests a second"], rows)
