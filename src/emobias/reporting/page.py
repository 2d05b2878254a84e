"""A report as one page. The template escapes every string."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import chain
from pathlib import Path

from jinja2 import Environment, PackageLoader

from emobias.core.estimates import Estimate
from emobias.core.progress import in_a_list
from emobias.core.writing import write_whole
from emobias.reporting.blocks import Section, Table, number
from emobias.reporting.exports import exports_of


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    sections: Sequence[Section]
    simulated: bool = False

    @property
    def findings(self) -> list[str]:
        return [finding for section in self.sections for finding in section.findings]

    @cached_property
    def html(self) -> str:
        """One page, which works offline."""
        environment = Environment(loader=PackageLoader("emobias.reporting", "."), autoescape=True, trim_blocks=True)
        environment.filters |= {"number": number, "link": _link, "claim_and_figures": _claim_and_figures}
        environment.tests |= {
            "table": lambda block: isinstance(block, Table),
            "estimate": lambda cell: isinstance(cell, Estimate),
        }
        page = environment.get_template("page.html")
        findings: dict[str, list[str]] = {}
        for section in self.sections:
            if section.findings:
                findings.setdefault(section.question, []).extend(section.findings)
        exports = exports_of(self.sections, self.simulated)
        return page.render(
            title=self.title, findings=findings, sections=self.sections, simulated=self.simulated, exports=exports
        )

    def save(self, path: str | Path = "report.html") -> Path:
        """Into a folder, as report.html."""
        path = Path(path, "report.html") if Path(path).is_dir() or not Path(path).suffix else Path(path)
        write_whole(path, self.html)
        return path

    def export(self, folder: str | Path) -> None:
        """Each table as CSV and LaTeX, and each figure as SVG."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for file in chain.from_iterable(exports_of(self.sections, self.simulated).values()):
            Path(folder, file.name).write_bytes(file.content)

    def __repr__(self) -> str:
        return in_a_list(f"{self.title}{' (simulated data)' * self.simulated}", self.findings)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        frame = 'title="emobias report" sandbox="allow-downloads" style="width: 100%; height: 800px; border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def _claim_and_figures(finding: str) -> tuple[str, str]:
    """A figure stays on one line with its interval."""
    whole = re.sub(r"(\d%?) \[(−?[\d.]+), ", "\\1\N{NO-BREAK SPACE}[\\2,\N{NO-BREAK SPACE}", finding)
    claim, stop, figures = whole.partition(". ")
    return claim + stop, figures


def _link(content: bytes) -> str:
    """The page carries its downloads, so that they work wherever it is sent."""
    return f"data:application/octet-stream;base64,{b64encode(content).decode()}"
