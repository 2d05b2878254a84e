"""Progress bars and notes. They go to standard error, since standard output carries results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    yield from track(steps, description, total=total, console=console, transient=True, disable=not console.is_terminal)


def note(message: str) -> None:
    console.print(message)
