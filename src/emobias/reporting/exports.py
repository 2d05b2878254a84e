"""Tables as CSV and LaTeX, and figures as SVG and CSV."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from emobias.core.estimates import Estimate
from emobias.reporting.blocks import Figure, Section, Table
from emobias.reporting.latex import as_latex

# With three such parts, a name in any script stays under the 255 bytes that a file's may have.
PART_BYTES = 64


@dataclass(frozen=True)
class Export:
    kind: str
    name: str
    content: bytes


def exports_of(title: str, sections: Sequence[Section], simulated: bool) -> dict[int, list[Export]]:
    """By the `id` of the block."""
    exports, used = {}, Counter[str]()
    for section in sections:
        for block in section.all_blocks:
            if isinstance(block, str):
                continue
            stem = file_stem(title, "simulated" * simulated, section.subject, block.name)
            used[stem] += 1
            stem += f"_{used[stem]}" * (used[stem] > 1)
            table = block.drawing.values if isinstance(block, Figure) else block
            exports[id(block)] = [
                Export("SVG", f"{stem}.svg", block.drawing.svg.encode())
                if isinstance(block, Figure)
                else Export("LaTeX", f"{stem}.tex", as_latex(table, simulated).encode()),
                # The byte-order mark tells Excel that this is UTF-8.
                Export("CSV", f"{stem}.csv", as_csv(table).encode("utf-8-sig")),
            ]
    return exports


def file_stem(*parts: str) -> str:
    cut = (part.lower().encode()[:PART_BYTES].decode(errors="ignore") for part in parts)
    return "-".join(re.findall(r"[^\W_]+", " ".join(cut)))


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
