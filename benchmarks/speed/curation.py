"""`gold` and `screen` beside crowd-kit's MACE, once the texts are encoded, and on more answers."""

from dataclasses import replace

import polars as pl

import emobias
from benchmarks.common import corpus, write_table
from benchmarks.replay import crowd_kit
from benchmarks.speed.measuring import PAGE, timed


def seconds(work, *arguments):
    with timed() as clock:
        work(*arguments)
    return clock["seconds"]


def with_more_readers(read, copies):
    def copied(table):
        return pl.concat(table.with_columns(pl.col("reader_id") + copy * len(read.readers)) for copy in range(copies))

    return replace(read, readers=copied(read.readers), answers=copied(read.answers))


def run():
    """Each call gets a corpus of its own, so that it shares no work with another."""
    rows = []
    for name, copies in (
        ("hs-brexit", 1),
        ("envent-readers", 1),
        ("md-agreement", 1),
        ("md-agreement", 10),
        ("md-agreement", 100),
    ):
        read = with_more_readers(corpus(name), copies)
        if copies == 1:
            emobias.gold(replace(read))
        calls = emobias.gold, emobias.screen, lambda one: emobias.gold(one, without_text=True)
        mace = seconds(crowd_kit, "MACE", read) if copies == 1 else None
        title = name + f", with {copies} simulated copies of each reader" * (copies > 1)
        rows.append([title, f"{len(read.answers):,}", mace, *(seconds(call, replace(read)) for call in calls)])
    write_table(
        PAGE, "curation", ["seconds on", "votes", "MACE", "`gold`", "`screen`", "`gold` without the text"], rows
    )
