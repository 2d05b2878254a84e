"""The one `map` that independent trainings go through, so that a caller can spread them over machines."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from emobias.core.progress import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Map(Protocol):
    """Yields outcomes in the order of the tasks. `work` is a module-level function, and a task holds all its input."""

    def __call__(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str
    ) -> Iterable[Outcome]: ...


def map_in_process(work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterable[Outcome]:
    return (work(task) for task in (progress(tasks, description) if len(tasks) > 1 else tasks))
