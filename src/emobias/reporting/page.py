"""A report as one page. The template escapes every string."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from emobias.core.estimates import Estimate
from emobias.core.progress import in_a_list
from emobias.core.writing import write_whole
from emobias.reporting.blocks import Link, Quotation, Section, Summary, Table, number
from emobias.reporting.exports import Export, exports_of, file_stem

# How many characters of a table fit across a phone, and how many the space between two cells takes.
PHONE_WIDTH, BETWEEN_CELLS, NARROWEST_PROSE = 48, 2, 14


@dataclass(frozen=True, repr=False)
class Report:
    """One page on a corpus. It shows in a notebook."""

    title: str
    sections: Sequence[Section]
    simulated: bool = False
    summary: Summary | None = None
    """The first screen: three `answers`, each with a `verdict` and its `evidence`, and the `steps` to take next."""
    methods: str = ""
    """A paragraph for a paper, with this run's settings and versions, and its references."""

    @property
    def findings(self) -> list[str]:
        """As text. Each is a short claim, and then the sentences that give its figures."""
        return [finding for section in self.sections for finding in section.findings]

    @cached_property
    def html(self) -> str:
        """One page, which works offline."""
        environment = Environment(loader=PackageLoader("emobias.reporting", "."), autoescape=True, trim_blocks=True)
        environment.filters |= {
            "number": number,
            "link": _link,
            "unbroken": _unbroken,
            "claim_and_figures": _claim_and_figures,
            "row_groups": _row_groups,
        }
        environment.tests |= {
            "table": lambda block: isinstance(block, Table),
            "estimate": lambda cell: isinstance(cell, Estimate),
            "link": lambda cell: isinstance(cell, Link),
            "quotation": lambda cell: isinstance(cell, Quotation),
            "wide": _is_wide,
        }
        sections = [section for section in self.sections if section.findings or section.all_blocks]
        return environment.get_template("page.html").render(
            vars(self),
            sections=sections,
            numbers={section.title: place for place, section in enumerate(sections, 1)},
            exports=lambda block: self._exports[id(block)],
        )

    @cached_property
    def _exports(self) -> dict[int, list[Export]]:
        return exports_of(self.title, self.sections, self.simulated)

    def save(self, path: str | Path = "report.html") -> Path:
        """Writes the page to a file, or into a folder as report.html."""
        path = Path(path, "report.html") if Path(path).is_dir() or not Path(path).suffix else Path(path)
        write_whole(path, self.html)
        return path

    def export(self, folder: str | Path) -> None:
        """Writes each table as CSV and LaTeX, each figure as SVG and CSV, and the methods as text."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for file in chain.from_iterable(self._exports.values()):
            Path(folder, file.name).write_bytes(file.content)
        if self.methods:
            write_whole(
                Path(folder, file_stem(self.title, "simulated" * self.simulated, "methods") + ".txt"), self.methods
            )

    def __repr__(self) -> str:
        return in_a_list(f"{self.title}{' (simulated data)' * self.simulated}", self.findings)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        frame = 'title="emobias report" sandbox="allow-downloads" style="width: 100%; height: 800px; border: 0"'
        # Without a base of its own, a link within the page would load the notebook into the frame.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return f'<iframe {frame} srcdoc="{escape(page)}"></iframe>'


def _unbroken(sentences: str) -> str:
    """A figure stays on one line with its interval."""
    return re.sub(r"(\d%?) \[(−?[\d.]+), ", "\\1\N{NO-BREAK SPACE}[\\2,\N{NO-BREAK SPACE}", sentences)


def _claim_and_figures(finding: str) -> tuple[str, str]:
    claim, stop, figures = _unbroken(finding).partition(". ")
    return claim + stop, figures


def _row_groups(table: Table) -> Iterator[tuple[str, list[Sequence[Any]]]]:
    for anchor, rows in groupby(
        zip(table.anchors or [""] * len(table.rows), table.rows, strict=True), lambda one: one[0]
    ):
        yield anchor, [row for _, row in rows]


def _is_wide(table: Table) -> bool:
    """Whether a phone must show each row as a block, for want of room for its columns."""

    def least(cell: Any, place: int) -> int:
        shown = table.shown(cell, place)
        if isinstance(cell, str):
            return max([min(len(shown), NARROWEST_PROSE), *map(len, shown.split())])
        return max(map(len, shown.split(" ", 1)))

    return (
        sum(
            BETWEEN_CELLS + max([0, *map(len, name.split()), *(least(row[place], place) for row in table.rows)])
            for place, name in enumerate(table.header)
        )
        > PHONE_WIDTH
    )


def _link(content: bytes) -> str:
    """The page carries its downloads, so that they work wherever it is sent."""
    return f"data:application/octet-stream;base64,{b64encode(content).decode()}"
