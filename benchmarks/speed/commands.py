"""The simulated demo from an empty cache, and what each interface then costs."""

import numpy as np
import polars as pl

from benchmarks.common import OUT, data, write_table
from benchmarks.speed.measuring import PAGE, command, cost, empty

DEMO = OUT / "cold-demo"


def run():
    cache = {"EMOBIAS_CACHE": str(empty(DEMO.name) / "cache")}
    rows = [
        ["`emobias run demo`, with an empty cache", cost(command("emobias", "run", "demo", "--out", DEMO, **cache))]
    ]
    pl.read_csv(DEMO / "data/demo/simulated.csv").head(20).write_csv(DEMO / "rows.csv")
    predict = "emobias", "predict", "models/demo/readers", "rows.csv", "--history", "rows.csv"
    for title, arguments in {
        "`emobias --help`": ("emobias", "--help"),
        "`emobias inspect`, 13,036 ratings": ("emobias", "inspect", data("popquorn") / "raw_data.csv"),
        "`dvc repro` with nothing to do": ("dvc", "repro"),
        "`emobias run` with nothing to do": ("emobias", "run", "demo"),
        "`emobias predict`, 20 cached texts": predict,
    }.items():
        runs = [command(*arguments, cwd=DEMO, **cache) for _ in range(3)]
        rows.append([title, f"{np.median([one.seconds for one in runs]):.2f} s, {runs[0].peak:.1f} GB"])
    rows.append(
        ["`emobias predict`, 20 new texts", cost(command(*predict, cwd=DEMO, EMOBIAS_CACHE=str(empty("cache"))))]
    )
    write_table(PAGE, "commands", ["command", "time and memory"], rows)
