"""What a page is made of, and the wording that its sections share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from emobias.core.estimates import Estimate, Unmeasured

READER_PAPER, TOPIC_PAPER = "Miłkowski et al. 2021", "Wegge and Klinger 2024"
READER_QUESTION = "Does it matter who reads the text?"
TOPIC_QUESTION = "Does it matter what the corpus is about?"
NOT_MEASURED, NO_INTERVAL = "A dash is a figure that can't be measured.", "Some figures have no interval."
SMALLEST_P = 0.001
TEXT_SHOWN = 300


class PValue(float):
    """A number that is never shown as zero."""


class Quotation(str):
    """A text of the corpus. A report without quotations has no table that holds one."""


class Link(str):
    href: str

    def __new__(cls, text: str, href: str) -> "Link":
        link = super().__new__(cls, text)
        link.href = href
        return link


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """A cell is a string, a number, an Estimate or None. One that is Unmeasured gives its reason to the caption."""
    decimals: int = 1
    folded: bool = False
    column_decimals: Mapping[str, int] = field(default_factory=dict)
    """Exceptions to `decimals`, by header."""
    name: str = ""
    """In the names of its exported files."""
    anchors: Sequence[str] = ()
    """For each row, the id by which a figure links to it and to its like."""

    def __post_init__(self) -> None:
        lacking = [cell for row in self.rows for cell in row if isinstance(cell, Unmeasured)]
        if lacking:
            kinds = (NOT_MEASURED if cell.computed is None else NO_INTERVAL for cell in lacking)
            reasons = sorted({(kind, cell.reason) for kind, cell in zip(kinds, lacking, strict=True)})
            sentences = (f"{kind} {' '.join(why for own, why in reasons if own == kind)}" for kind in dict(reasons))
            rows = [[cell.computed if isinstance(cell, Unmeasured) else cell for cell in row] for row in self.rows]
            object.__setattr__(self, "caption", " ".join([self.caption, *sentences]))
            object.__setattr__(self, "rows", rows)

    def decimals_at(self, place: int) -> int:
        return self.column_decimals.get(self.header[place], self.decimals)

    def is_text(self, place: int) -> bool:
        return all(isinstance(row[place], str) for row in self.rows)

    def shown(self, cell: Any, place: int) -> str:
        decimals = self.decimals_at(place)
        return (
            cell
            if isinstance(cell, str)
            else f"{cell:.{decimals}f}"
            if isinstance(cell, Estimate)
            else number(cell, decimals)
        )

    @property
    def quotes(self) -> bool:
        return any(isinstance(cell, Quotation) for row in self.rows for cell in row)


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: int
    for_phones: str
    values: Table
    """All that its marks stand for."""


@dataclass(frozen=True)
class Figure:
    caption: str
    drawing: Drawing
    name: str


Block = str | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    findings: Sequence[str]
    """Each is a short claim, and then the sentences that give its figures."""
    blocks: Sequence[Block]
    question: str = ""
    """That the findings answer."""
    details: Sequence[Block] = ()
    """For specialists, and folded away."""
    subject: str = ""
    """In the names of its exported files."""

    @property
    def all_blocks(self) -> list[Block]:
        return [*self.blocks, *self.details]

    def without_quotations(self) -> "Section":
        def kept(blocks: Sequence[Block]) -> list[Block]:
            return [block for block in blocks if not (isinstance(block, Table) and block.quotes)]

        return replace(self, blocks=kept(self.blocks), details=kept(self.details))


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: str
    evidence: str
    section: str = ""
    """The title of the one that says more."""


@dataclass(frozen=True)
class Summary:
    about: str
    answers: Sequence[Answer]
    steps: Sequence[str]
    """Each is a short order, and then how to carry it out. Backticks mark a command."""


def number(value: float | None, decimals: int = 1) -> str:
    if value is None or math.isnan(value):
        return "–"
    if isinstance(value, PValue) and value < SMALLEST_P:
        return f"< {SMALLEST_P}"
    return (f"{value:,}" if isinstance(value, int) else f"{value:z.{decimals}f}").replace("-", "−")


def signed(change: Estimate) -> str:
    return f"{'+' if round(change.value, 1) > 0 else ''}{change}"


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'s' * (count != 1)}"


def quoted(text: str) -> Quotation:
    return Quotation(text if len(text) <= TEXT_SHOWN else f"{text[:TEXT_SHOWN]}…")


def spoken(method: str) -> str:
    return method.replace("_", " ")


def compared(difference: Estimate, better: str, worse: str, unclear: str) -> str:
    """Words that never claim more than the interval does."""
    return better if difference.low > 0 else worse if difference.high < 0 else unclear
