"""Tables as CSV and LaTeX, and figures as SVG."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from emobias.core.estimates import Estimate
from emobias.reporting.blocks import Figure, Section, Table
from emobias.reporting.latex import as_latex

NAME_WORDS = 7


@dataclass(frozen=True)
class Export:
    kind: str
    name: str
    content: bytes


def exports_of(sections: Sequence[Section], simulated: bool) -> dict[tuple[int, int], list[Export]]:
    """By the places of the section and of the block in it."""
    exports: dict[tuple[int, int], list[Export]] = {}
    for outer, section in enumerate(sections):
        for inner, block in enumerate(section.blocks):
            if isinstance(block, str):
                continue
            opening = re.split(r"[.:(]", block.caption)[0]
            words = re.findall("[a-z0-9]+", opening.lower().replace("²", "2"))[:NAME_WORDS]
            stem = "-".join([f"{len(exports) + 1:02}", *(["simulated"] if simulated else []), *words])
            exports[outer, inner] = (
                [Export("SVG", f"{stem}.svg", block.drawing.svg.encode())]
                if isinstance(block, Figure)
                else [
                    # The byte-order mark tells Excel that this is UTF-8.
                    Export("CSV", f"{stem}.csv", as_csv(block).encode("utf-8-sig")),
                    Export("LaTeX", f"{stem}.tex", as_latex(block, simulated).encode()),
                ]
            )
    return exports


def as_csv(table: Table) -> str:
    """An estimate becomes three columns."""
    columns: list[list[Any]] = []
    for place, name in enumerate(table.header):
        cells = [row[place] for row in table.rows]
        if any(isinstance(cell, Estimate) for cell in cells):
            for suffix, part in (("", "value"), (" low", "low"), (" high", "high")):
                columns.append([name + suffix, *(getattr(cell, part, None if suffix else cell) for cell in cells)])
        else:
            columns.append([name, *cells])
    stream = io.StringIO()
    csv.writer(stream).writerows([_for_spreadsheet(cell) for cell in row] for row in zip(*columns, strict=True))
    return stream.getvalue()


def _for_spreadsheet(cell: Any) -> Any:
    if isinstance(cell, str):
        # A spreadsheet would run it as a formula.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    if cell is None or math.isnan(cell):
        return ""
    # Significant digits, so that a small p stays above zero.
    return cell if isinstance(cell, int) else f"{cell:z.6g}"
