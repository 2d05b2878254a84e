"""Public corpora that emobias knows by name, and the bundled simulated demo."""

import json
from functools import cache
from pathlib import Path

from emobias.core.settings import Settings
from emobias.corpus.source import Source

DEMO = "demo"


class Download(Settings):
    url: str
    sha256: str
    mirrored_as: str | None = None
    """The corpus whose folder has this file in a mirror, if that is another."""


class Entry(Settings):
    citation: str
    terms: str
    files: dict[str, Download]
    options: Source | None = None
    """How the general reader reads it. Without these, it has a loader."""


@cache
def entries() -> dict[str, Entry]:
    listed = json.loads(Path(__file__).with_name("downloads.json").read_text(encoding="utf-8"))
    return {name: Entry(**entry) for name, entry in listed.items()}


def names() -> list[str]:
    return [DEMO, *entries()]
