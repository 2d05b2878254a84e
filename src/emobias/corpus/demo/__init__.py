"""The bundled demo: a simulated corpus that needs no download."""

from pathlib import Path

from emobias.core.writing import replacing
from emobias.corpus.demo.simulation import simulate_ratings, simulate_texts, with_odd_readers
from emobias.corpus.schema import PAPER_SCALES
from emobias.corpus.source import Source

SOURCE = Source(
    file="simulated.csv",
    text="text",
    reader="reader",
    ratings=tuple(f"{scale.name}={scale.low:g}:{scale.high:g}" for scale in PAPER_SCALES),
    labels=("emotion",),
    demographics=("age", "gender"),
)


def write_demo(folder: Path) -> None:
    table = simulate_ratings(
        simulate_texts(400, shortcut=0.55, seed=0), readers=100, ratings_each=50, reader_effect=1, seed=0
    )
    with replacing(folder / "simulated.csv") as partial:
        with_odd_readers(table, seed=0).write_csv(partial)
