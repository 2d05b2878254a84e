"""Where the runs are kept, and how their tables get into the docs."""

import re
import sys
from pathlib import Path

from emobias.corpus.catalog.fetch import fetch
from emobias.corpus.source import Source
from emobias.files.loading import load_corpus

ROOT = Path(__file__).parent.parent
OUT = ROOT / "benchmarks" / "out"


def data(name):
    return fetch(name, OUT / "data" / name)


def corpus(name):
    return load_corpus(name, Source(), data(name))[0]


def write_table(page, name, header, rows):
    """Replaces what stands between the page's marks for this table."""
    cells = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(_shown, row))} |\n" for row in cells)
    print(table, flush=True)
    path = ROOT / "docs" / page
    marks = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, count = marks.subn(lambda _: f"\n{table}\n", path.read_text(encoding="utf-8"), count=1)
    if count != 1:
        raise LookupError(f"{path} has no place for the table '{name}'.")
    path.write_text(text, encoding="utf-8")


def _shown(cell):
    if isinstance(cell, str | int):
        return str(cell)
    return "–" if cell is None else f"{cell:{'z' if isinstance(cell, float) else ''}.1f}".replace("-", "−")


def run_parts(parts):
    """Those that the command line names, or all."""
    for name in sys.argv[1:] or parts:
        parts[name]()
