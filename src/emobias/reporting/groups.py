"""Demographic groups."""

import polars as pl

from emobias.core.frames import estimate_in
from emobias.readers.groups import SMALLEST_GROUP
from emobias.reporting.blocks import Section, Table


def groups_section(groups: pl.DataFrame) -> Section:
    rows = [
        [field, group, readers, estimate_in(groups, field=field, group=group)]
        for field, group, readers, *_ in groups.rows()
    ]
    caption = (
        "How far each group's ratings lie above everyone's, in standard deviations, over all texts and dimensions. "
        f"A group of under {SMALLEST_GROUP} readers is hidden, and so is any that would give one away. The intervals "
        "are Student's, and hold for all the groups together."
    )
    table = Table(caption, ["field", "group", "readers", "above everyone"], rows, decimals=2, folded=len(rows) > 12)
    return Section("Groups of readers", [], [table] if rows else [])
