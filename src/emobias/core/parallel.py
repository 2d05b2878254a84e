"""The one `map` that independent trainings go through, so that a caller can spread them over machines."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from emobias.core.progress import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Each holds a training in memory, and beyond this they mostly wait for Python's lock.
MOST_THREADS = 4


class Map(Protocol):
    """Yields outcomes in the order of the tasks. `work` is a module-level function, and a task holds all its input."""

    def __call__(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str
    ) -> Iterable[Outcome]: ...


def map_in_process(work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterable[Outcome]:
    return (work(task) for task in (progress(tasks, description) if len(tasks) > 1 else tasks))


def map_on_cores(work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterable[Outcome]:
    """A task on each core. Small matrices gain far more from that than from sharing each product among the cores."""
    from threadpoolctl import threadpool_limits

    torch = sys.modules.get("torch")
    cores = torch.get_num_threads() if torch else os.cpu_count() or 1
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(cores, MOST_THREADS)) as pool:
        try:
            if torch:
                torch.set_num_threads(1)
            return list(progress(pool.map(work, tasks), description, len(tasks)))
        finally:
            if torch:
                torch.set_num_threads(cores)
