"""Progress bars and notes. They go to standard error, since standard output carries results."""

import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from emobias.core.terminal import printable

Step = TypeVar("Step")
BAR = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed}, {remaining} left"


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    """A line that redraws itself, in a terminal or in a notebook. A log gets none."""
    shown = sys.stderr.isatty() or "ipykernel" in sys.modules
    yield from tqdm(steps, printable(description), total, leave=False, disable=not shown, bar_format=BAR)


def note(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def in_a_list(title: str, findings: Iterable[str]) -> str:
    items = (textwrap.fill(one, 100, initial_indent="- ", subsequent_indent="  ") for one in findings)
    return printable("\n".join([title, *items]))
