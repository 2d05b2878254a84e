"""Blocks as Markdown. Whatever a user wrote stays text."""

import re
from typing import Any

from emobias.core.estimates import Estimate
from emobias.reporting.blocks import Table, number

# The marks of Markdown, HTML and mathematics, and what would make a link of an address.
_MARKS = re.compile(r"[\\`*_\[\]<>|#&~$@]|:(?=//)|(?<=www)\.")


def plain(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def as_markdown(table: Table) -> str:
    def shown(cell: Any, decimals: int) -> str:
        return plain(
            cell
            if isinstance(cell, str)
            else f"{cell:.{decimals}f}"
            if isinstance(cell, Estimate)
            else number(cell, decimals)
        )

    rows = [
        map(plain, table.header),
        ["---" if table.is_text(place) else "--:" for place in range(len(table.header))],
        *([shown(cell, table.decimals_at(place)) for place, cell in enumerate(row)] for row in table.rows),
    ]
    return "\n".join([plain(table.caption), "", *(f"| {' | '.join(row)} |" for row in rows)])
