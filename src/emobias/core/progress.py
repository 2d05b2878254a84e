"""Progress bars and notes. They go to standard error, since standard output carries results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    # A notebook's kernel tells its child processes that they have a terminal, but can't redraw their lines.
    hidden = not console.file.isatty()
    yield from track(steps, description, total=total, console=console, transient=True, disable=hidden)


def note(message: str) -> None:
    console.print(message)
