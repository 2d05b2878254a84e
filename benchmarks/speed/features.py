"""Each further feature as a command and in Python, with the texts' vectors cached. It needs the part `commands`."""

import shutil
from unittest.mock import patch

import emobias
from benchmarks.common import write_table
from benchmarks.speed.commands import DEMO
from benchmarks.speed.measuring import PAGE, command, empty, timed
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts

READERS = (20, 4_000)
TEXTS_EACH = 50


def features(file, asked, folder):
    """By name: the command's arguments, and the same in Python."""
    readers, labels = (DEMO / "models/demo" / kind for kind in ("readers", "labels"))
    return {
        "inspect": (["inspect", file], lambda: emobias.inspect(file)),
        "gold": (["gold", file], lambda: emobias.gold(file)),
        "screen": (["screen", file], lambda: emobias.screen(file)),
        "split": (["split", file, "--sizes", "60:20:20"], lambda: emobias.split(file, (60, 20, 20))),
        "publish --no-studies": (["publish", file, folder, "--no-studies"], lambda: emobias.publish(file, folder)),
        "predict, readers": (
            ["predict", readers, asked, "--history", file],
            lambda: emobias.load(readers).predict(asked, file),
        ),
        "predict, labels": (["predict", labels, asked], lambda: emobias.load(labels).predict(asked)),
        "ask": (["ask", readers, asked], lambda: emobias.load(readers).ask(asked)),
        "audience": (["audience", readers, asked], lambda: emobias.load(readers).audience(asked)),
    }


def run():
    rows, folder = {}, empty("features")
    file, asked, published = folder / "study.csv", folder / "asked.csv", folder / "published"
    with patch.dict("os.environ", EMOBIAS_CACHE=str(DEMO / "cache")):
        for count in READERS:
            table = simulate_ratings(simulate_texts(400, 0.55, 0), count, TEXTS_EACH, 1, 1).drop("planted_topic")
            table.write_csv(file)
            table.select("reader", "text").write_csv(asked)
            for name, (arguments, call) in features(file, asked, published).items():
                if count == READERS[0]:  # Fills the cache, and imports the libraries.
                    call()
                shutil.rmtree(published, ignore_errors=True)
                as_command = command("emobias", *arguments).seconds
                shutil.rmtree(published, ignore_errors=True)
                with timed() as clock:
                    call()
                rows.setdefault(f"`{name}`", []).extend([as_command, f"{clock['seconds']:.2f}"])
    header = [f"{count * TEXTS_EACH:,} rows: {way}" for count in READERS for way in ("command", "Python")]
    write_table(PAGE, "features", ["seconds", *header], [[name, *cells] for name, cells in rows.items()])
