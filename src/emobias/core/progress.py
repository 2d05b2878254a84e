"""Progress bars and notes. They go to standard error, since standard output carries results."""

import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

from emobias.core.terminal import printable

Step = TypeVar("Step")
BAR = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed}, {remaining} left"
WARNING = "Warning: "
Log = Callable[[str], None]
_listener: ContextVar[Log | None] = ContextVar("listener", default=None)


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    """A line that redraws itself, in a terminal or in a notebook. A log gets none."""
    shown = sys.stderr.isatty() or "ipykernel" in sys.modules
    yield from tqdm(steps, printable(description), total, leave=False, disable=not shown, bar_format=BAR)


def note(message: str) -> None:
    if listener := _listener.get():
        listener(printable(message))
    else:
        tqdm.write(printable(message), file=sys.stderr)


def warn(message: str) -> None:
    """A note about something that changes the result."""
    note(WARNING + message)


@contextmanager
def notes_to(listener: Log) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def in_a_list(title: str, findings: Iterable[str]) -> str:
    items = (textwrap.fill(one, 100, initial_indent="- ", subsequent_indent="  ") for one in findings)
    return printable("\n".join([title, *items]))
