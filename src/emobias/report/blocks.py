"""What a page is made of, and the wording that its sections share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from emobias.core.estimates import Estimate


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """A cell is a string, a number or an Estimate."""
    decimals: int = 1
    folded: bool = False


@dataclass(frozen=True)
class Figure:
    caption: str
    svg: str


Block = str | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    findings: Sequence[str]
    """Plain sentences for the top of the page."""
    blocks: Sequence[Block]


def number(value: float | None, decimals: int = 1) -> str:
    if value is None or math.isnan(value):
        return "–"
    return (f"{value:,}" if isinstance(value, int) else f"{value:z.{decimals}f}").replace("-", "−")


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def compared(difference: Estimate, better: str, worse: str, unclear: str) -> str:
    """Words that never claim more than the interval does."""
    return better if difference.low > 0 else worse if difference.high < 0 else unclear
