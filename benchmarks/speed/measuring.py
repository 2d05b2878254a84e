"""Each side runs in a fresh process, which gives its peak memory and shares no warm state with the other."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from benchmarks.common import OUT, ROOT, write_table
from emobias.corpus.loading import source_of
from emobias.pipeline import running

PAGE = "performance.md"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# A process starts with its parent's peak, so a small one stands between.
WATCH = """
import resource, subprocess, sys, time
started = time.monotonic()
subprocess.run(sys.argv[1:], check=True)
print("\\0", time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments, cwd=ROOT, **environment):
    """Wall seconds, the peak gigabytes of its largest process, and its output."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-S", "-c", WATCH, *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        env=os.environ | {"PATH": path} | environment,
        check=True,
    )
    output, _, measured = done.stdout.rpartition(b"\0")
    seconds, kilobytes = map(float, measured.split())
    return SimpleNamespace(seconds=seconds, peak=kilobytes / 1e6, output=output)


def call(function, *arguments):
    """The function returns a dictionary. Its `seconds`, if it has them, replace those of the whole process."""
    script = f"import json, {function.__module__} as m; print(json.dumps(m.{function.__name__}(*{arguments!r})))"
    done = command(sys.executable, "-c", script)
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
    with running.brought_in(*source_of(str(file), columns), folder, settings) as job:
        return job
