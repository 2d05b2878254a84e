"""Public corpora that emobias knows by name, and the bundled simulated demo."""

import json
from functools import cache
from pathlib import Path

from emobias.core.settings import Settings

DEMO = "demo"


class Download(Settings):
    url: str
    sha256: str


class Entry(Settings):
    citation: str
    terms: str
    files: dict[str, Download]


@cache
def entries() -> dict[str, Entry]:
    listed = json.loads(Path(__file__).with_name("downloads.json").read_text(encoding="utf-8"))
    return {name: Entry(**entry) for name, entry in listed.items()}


def names() -> list[str]:
    return [DEMO, *entries()]
