"""Demographic groups."""

import polars as pl

from emobias.core.estimates import Estimate
from emobias.readers.groups import SMALLEST_GROUP
from emobias.reporting.blocks import Section, Table, counted


def groups_section(groups: pl.DataFrame, answer: str = "rating") -> Section:
    listed, by_class = groups.to_dicts(), ["on"] * (answer != "rating")
    rows = [
        [
            row["field"],
            row["group"],
            *[row.get("dimension") or "the ratings"] * len(by_class),
            row["readers"],
            Estimate(row["value"], row["low"], row["high"]),
        ]
        for row in listed
    ]
    caption = (
        f"How far each group's {answer}s lie above everyone's, in standard deviations, over all texts and dimensions. "
        + "On a class, above means that the group chooses it more often. " * bool(by_class)
        + f"A group of under {SMALLEST_GROUP} readers is hidden, and so is any that would give one away. The intervals "
        "are Student's, and hold for all the groups together."
    )
    table = Table(
        caption, ["field", "group", *by_class, "readers", "above everyone"], rows, decimals=2, name="group-offsets"
    )
    clear = sum(row["low"] > 0 or row["high"] < 0 for row in listed)
    said = (
        f"Of {counted(len(rows), 'comparison')} of a demographic group with all readers, {clear:,} "
        f"show{'s' * (clear == 1)} a clear difference."
    )
    return Section("Groups of readers", [], [said] * bool(rows), details=[table] * bool(rows))
