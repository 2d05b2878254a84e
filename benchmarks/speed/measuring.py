"""Each side runs in a fresh process, which gives its peak memory and shares no warm state with the other."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace

import psutil

from benchmarks.common import OUT, ROOT, write_table
from emobias.files.loading import Input
from emobias.pipeline import running

PAGE = "performance.md"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLE_SECONDS = 0.2


def environment(**variables):
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | variables


def command(*arguments, cwd=ROOT, **variables):
    """Wall seconds, the peak gigabytes of all its processes together, and its output."""
    with TemporaryFile() as output, timed() as clock:
        process = psutil.Popen(list(map(str, arguments)), cwd=cwd, stdout=output, env=environment(**variables))
        with ThreadPoolExecutor(1) as waiter:
            ended, peak = waiter.submit(process.wait), 0
            while not wait([ended], SAMPLE_SECONDS if peak else SAMPLE_SECONDS / 4).done:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        output.seek(0)
        printed = output.read()
    if ended.result():
        raise subprocess.CalledProcessError(ended.result(), arguments)
    return SimpleNamespace(seconds=clock["seconds"], peak=peak / 1e9, output=printed)


def call(function, *arguments, **variables):
    """The function returns a dictionary. Its `seconds`, if it has them, replace those of the whole process."""
    script = f"import json, {function.__module__} as m; print(json.dumps(m.{function.__name__}(*{arguments!r})))"
    done = command(sys.executable, "-c", script, **variables)
    return SimpleNamespace(**{"seconds": done.seconds, "peak": done.peak} | json.loads(done.output.splitlines()[-1]))


@contextmanager
def timed():
    clock, started = {}, time.perf_counter()
    yield clock
    clock["seconds"] = time.perf_counter() - started


def cost(side):
    return f"{side.seconds:,.{0 if side.seconds > 20 else 1}f} s, {side.peak:.1f} GB"


def report(mark, lines):
    """Each line is the work, both sides, their quality in words, and whether that is equal."""
    rows = [
        [
            work,
            cost(ours),
            cost(theirs),
            f"{theirs.seconds / ours.seconds:.1f}×",
            f"{quality}: {'no worse' if equal else 'WORSE'}",
        ]
        for work, ours, theirs, quality, equal in lines
    ]
    write_table(PAGE, mark, ["work", "emobias", "baseline", "faster by", "quality, ours first"], rows)


def empty(name):
    shutil.rmtree(OUT / name, ignore_errors=True)
    (OUT / name).mkdir(parents=True)
    return OUT / name


def prepared(name, table, settings, **columns):
    """A new workspace that holds the table as the corpus `name`, with no stage run."""
    folder = empty(name)
    table.write_parquet(file := folder / f"{name}.parquet")
    with running.brought_in(Input.of(file, columns), folder, settings) as job:
        return job
