"""Blocks as Markdown. Whatever a user wrote stays text."""

import re

from emobias.reporting.blocks import Table

# The marks of Markdown, HTML and mathematics, and what would make a link of an address.
_MARKS = re.compile(r"[\\`*_\[\]<>|#&~$@]|:(?=//)|(?<=www)\.")


def plain(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def as_markdown(table: Table) -> str:
    rows = [
        map(plain, table.header),
        ["---" if table.is_text(place) else "--:" for place in range(len(table.header))],
        *([plain(table.shown(cell, place)) for place, cell in enumerate(row)] for row in table.rows),
    ]
    return "\n".join([plain(table.caption), "", *(f"| {' | '.join(row)} |" for row in rows)])
