"""The page. The template escapes every string."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from emobias.core.estimates import Estimate
from emobias.report.blocks import Section, Table, number
from emobias.report.exports import exports_of


def render(title: str, sections: Sequence[Section], simulated: bool) -> str:
    environment = Environment(loader=PackageLoader("emobias.report", "."), autoescape=True, trim_blocks=True)
    environment.filters |= {"number": number, "link": _link}
    environment.tests |= {
        "table": lambda block: isinstance(block, Table),
        "estimate": lambda cell: isinstance(cell, Estimate),
    }
    page = environment.get_template("page.html")
    return page.render(title=title, sections=sections, simulated=simulated, exports=exports_of(sections, simulated))


def write_exports(sections: Sequence[Section], simulated: bool, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for files in exports_of(sections, simulated).values():
        for file in files:
            (folder / file.name).write_bytes(file.content)


def _link(content: bytes) -> str:
    """The page carries its downloads, so that they work wherever it is sent."""
    return f"data:application/octet-stream;base64,{b64encode(content).decode()}"
