"""Large inputs, through the command line."""

import json

from benchmarks.common import write_table
from benchmarks.jester import jester_table
from benchmarks.speed.commands import DEMO
from benchmarks.speed.grid import paper_size
from benchmarks.speed.measuring import MINILM, PAGE, command, cost, empty
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts


def _run(name, table, *options):
    folder = empty(name)
    table.write_csv(file := folder / f"{name}.csv")
    done = command("emobias", "run", file, "--out", folder, *options, EMOBIAS_CACHE=str(folder / "cache"))
    results = {
        kind: json.loads((folder / "results" / name / f"{kind}.json").read_bytes()) for kind in ("readers", "topics")
    }
    return done, results


def _readers(name, title, table, *options):
    done, results = _run(name, table, *options)
    scores = ", ".join(f"{one} {results['readers']['r2'][one]:.1f}" for one in ("TXT", "TXT+PEB", "PROFILE"))
    write_table(PAGE, name, ["`emobias run` on", "cost", "R²"], [[title, cost(done), scores]])


def jester():
    _readers("jester", "Jester: 1.8 million ratings of 100 jokes", jester_table(), "--rating", "funny=-10:10")


def tenfold():
    title = "3.7 million simulated ratings × 10 dimensions, with MiniLM"
    _readers("tenfold", title, paper_size(10), "--set", f"readers.encoder={MINILM}")


def large_audit():
    table = simulate_texts(50_000, 0.3, 0).drop("planted_topic")
    done, results = _run("large-audit", table, "--set", f"audit.encoder={MINILM}")
    row = ["50,000 simulated texts, with MiniLM", cost(done), results["topics"]["count"]]
    write_table(PAGE, "large-audit", ["`emobias run` on", "cost", "topics"], [row])


def million():
    """It needs the part `commands` to have run, whose cache has the texts."""
    folder, texts, rows = empty("million"), simulate_texts(400, 0.55, 0), []
    for readers in (1_000, 10_000):
        simulate_ratings(texts, readers, 100, 1, 1).select("reader", "text").write_csv(folder / "rows.csv")
        simulate_ratings(texts, readers, 20, 1, 2).write_csv(folder / "history.csv")
        arguments = DEMO / "models/demo/readers", folder / "rows.csv", "--history", folder / "history.csv"
        done = command("emobias", "predict", *arguments, EMOBIAS_CACHE=str(DEMO / "cache"))
        rows.append([f"{len(done.output.splitlines()) - 1:,} rows × 10 dimensions, with histories of 20", cost(done)])
    write_table(PAGE, "million", ["`emobias predict` on", "cost"], rows)
