"""The page. The template escapes every string."""

import re
from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from emobias.core.estimates import Estimate
from emobias.reporting.blocks import Section, Table, number
from emobias.reporting.exports import exports_of


def render(title: str, sections: Sequence[Section], simulated: bool) -> str:
    environment = Environment(loader=PackageLoader("emobias.reporting", "."), autoescape=True, trim_blocks=True)
    environment.filters |= {"number": number, "link": _link, "claim_and_figures": _claim_and_figures}
    environment.tests |= {
        "table": lambda block: isinstance(block, Table),
        "estimate": lambda cell: isinstance(cell, Estimate),
    }
    page = environment.get_template("page.html")
    findings: dict[str, list[str]] = {}
    for section in sections:
        if section.findings:
            findings.setdefault(section.question, []).extend(section.findings)
    exports = exports_of(sections, simulated)
    return page.render(title=title, findings=findings, sections=sections, simulated=simulated, exports=exports)


def _claim_and_figures(finding: str) -> tuple[str, str]:
    """A figure stays on one line with its interval."""
    whole = re.sub(r"(\d%?) \[(−?[\d.]+), ", "\\1\N{NO-BREAK SPACE}[\\2,\N{NO-BREAK SPACE}", finding)
    claim, stop, figures = whole.partition(". ")
    return claim + stop, figures


def _link(content: bytes) -> str:
    """The page carries its downloads, so that they work wherever it is sent."""
    return f"data:application/octet-stream;base64,{b64encode(content).decode()}"
