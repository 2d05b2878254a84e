"""Whole runs from an empty cache, beside release 0.2.0, and an audit beside other work."""

import json
import os
import subprocess
import sys

from benchmarks.common import write_table
from benchmarks.previous import install_previous
from benchmarks.speed.measuring import PAGE, command, empty

CORPORA = "climate-brain", "enisear", "demo"


def _run(program, name, *options):
    folder = empty("release")
    done = command(program, "run", name, "--out", folder / "out", *options, EMOBIAS_CACHE=str(folder / "cache"))
    readers, topics = (
        json.loads((folder / "out/results" / name / f"{kind}.json").read_bytes()) for kind in ("readers", "topics")
    )
    scores = [readers.get("r2", {}).get(scenario) for scenario in ("TXT+PEB", "PROFILE")]
    scores.append(topics["f1"].get("emotion", {}).get("baseline", {}).get("cross_topic"))
    return done.seconds, " / ".join("–" if score is None else f"{score:.1f}" for score in scores)


def run():
    previous, rows = install_previous(empty("previous")) / "emobias", []
    for name in CORPORA:
        (before, theirs), *ours = (
            _run(previous, name),
            _run("emobias", name),
            _run("emobias", name, "--effort", "quick"),
        )
        times = (f"{seconds:.0f} s ({before / seconds:.1f}×)" for seconds, _ in ours)
        rows.append([f"`{name}`", f"{before:.0f} s", *times, theirs, *(scores for _, scores in ours)])
    kinds = "0.2.0", "standard", "quick"
    write_table(PAGE, "release", ["corpus", *kinds, *(f"scores, {kind}" for kind in kinds)], rows)


def under_load():
    """The audit's own processes count as many as the cores."""
    cache, cores, rows = {"EMOBIAS_CACHE": str(empty("load") / "cache")}, os.cpu_count(), []
    command("emobias", "run", "enisear", "--out", folder := empty("load-out"), **cache)
    for busy in (0, 1, 8):
        others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(busy)]
        try:
            seconds = command("dvc", "repro", "--force", "--single-item", "audit@enisear", cwd=folder, **cache).seconds
        finally:
            for other in others:
                other.kill()
        idle = rows[0][1] if rows else seconds
        rows.append([busy, seconds, idle * (cores + busy) / cores])
    write_table(PAGE, "load", ["busy processes", "seconds", "its share of the cores would give"], rows)
