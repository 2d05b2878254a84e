"""Simulated corpora and a way to call commands, for all the tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
import polars as pl

from emobias.core.processes import process_group
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts
from emobias.corpus.source import Source
from emobias.files.loading import Input
from emobias.files.read import read_source
from emobias.pipeline.params import as_yaml, read_document
from emobias.pipeline.running import brought_in
from emobias.settings import assign

ROOT = Path(__file__).parent.parent
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
IN_IDS, IN_DEMOGRAPHICS, IN_TEXTS = MARKERS = "zqxreader", "zqxplace", "zqxword"
ONE_CORE = dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"), "1")
QUICK = {
    "readers.encoder": MINILM,
    "audit.encoder": MINILM,
    "readers.folds": 3,
    "readers.repeats": 1,
    "readers.history_lengths": [1, 2, 5],
    "networks.min_steps": 60,
}
SETTINGS = [part for key, value in QUICK.items() for part in ("--set", f"{key}={value}")]
RUN_OPTIONS = ["--topic", "planted_topic", "--predicted", "guess", "--demographic", "home", *SETTINGS]


def corpus_of(table, **columns):
    return read_source(Source(file="corpus.parquet", **columns), frames={"corpus.parquet": table})[0]


def rated_table(reader_effect=1, seed=0, texts=200, readers=40, each=60):
    table = simulate_ratings(simulate_texts(texts, 0.85, 0), readers, each, reader_effect, seed)
    return table.select("reader", "age", "gender", "text", "emotion", "planted_topic", "joy", "fear", "valence")


def voted_table(reader_effect=1, seed=0, **size):
    """With a layer of each kind, cut from the simulated ratings: `upset`, `mood` and `felt`."""
    joy, fear, valence = pl.col("joy"), pl.col("fear"), pl.col("valence")
    ticks = {"glad": joy >= 2, "afraid": fear >= 2, "low": valence < 0}
    return rated_table(reader_effect, seed, **size).with_columns(
        upset=pl.when(fear >= 2).then(pl.lit("yes")).otherwise(pl.lit("no")),
        mood=valence.sign().replace_strict({-1: "dark", 0: "flat", 1: "bright"}),
        felt=pl.concat_list(pl.when(held).then(pl.lit(name)) for name, held in ticks.items())
        .list.drop_nulls()
        .list.join("; "),
    )


def rated_corpus(table):
    return corpus_of(table, ratings=("joy=0:4", "fear=0:4", "valence=-3:3"), topic="planted_topic")


def marked_study():
    """A simulated study with markers that must never get out, and a label that is markup and a formula."""
    table = rated_table().with_columns(pl.col("emotion").replace("fear", "=<b>fear</b> & 100%"))
    return table.select(
        pl.exclude("reader", "text", "age", "gender"),
        reader=IN_IDS + pl.col("reader"),
        text=pl.col("text") + f" {IN_TEXTS}",
        home=IN_DEMOGRAPHICS + pl.col("gender"),
        guess=pl.col("emotion").mode().sort().first().over("planted_topic"),
    )


def bring(file, root, settings=None, **columns):
    """`emobias run`, up to its first stage."""
    with brought_in(Input.of(file, columns), root, settings or {}) as job:
        return job


def repro(root, *targets):
    cli("dvc", "repro", *targets, cwd=root)


def edit_params(root, settings):
    assign(document := read_document(root / "params.yaml"), settings)
    (root / "params.yaml").write_text(as_yaml(document))


def copy_of(workspace, folder):
    """Without its registry, so that the next run registers a first version."""
    return shutil.copytree(workspace, folder, symlinks=True, ignore=shutil.ignore_patterns("mlflow.db*", "mlruns"))


def legible(path):
    """A file's bytes, and what it holds in packed form."""
    content = path.read_bytes()
    if content[:4] == b"PAR1":
        return content + pl.read_parquet(content).write_ndjson().encode()
    if content[:4] == b"PK\3\4":
        with zipfile.ZipFile(path) as archive:
            return content + b"".join(map(archive.read, archive.namelist()))
    return content


def environment(**more):
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | more


def cli(*command, cwd=None, fails=False, stdin=None, **more):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(**more), input=stdin, capture_output=True, text=True
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=300, pause=0.2):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(pause)
    raise TimeoutError


def started(*command, log, cwd=None, **more):
    return process_group(list(map(str, command)), log, 90, cwd=cwd, env=environment(**more))
