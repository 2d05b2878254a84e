"""The one `map` that independent trainings go through, so that a caller can spread them over machines."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from emobias.core.processes import collect_seldom
from emobias.core.progress import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Each holds a training in memory.
MOST_WORKERS = 4


class Map(Protocol):
    """Yields outcomes in the order of the tasks. `work` is a module-level function, and a task holds all its input."""

    def __call__(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str
    ) -> Iterable[Outcome]: ...


def map_in_process(work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterable[Outcome]:
    return (work(task) for task in (progress(tasks, description) if len(tasks) > 1 else tasks))


def one_blas_thread() -> AbstractContextManager[object]:
    """numpy's idle threads spin, and take the cores from whatever else runs."""
    return _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@cache
def _libraries(_with_scipy: bool) -> ThreadpoolController:
    """Finding them takes milliseconds. scipy brings a BLAS of its own."""
    return ThreadpoolController()


def map_on_threads(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> list[Outcome]:
    """For work that is nearly all matrix products, which release the interpreter's lock."""
    from joblib import cpu_count

    with one_blas_thread(), ThreadPoolExecutor(min(cpu_count(), MOST_WORKERS)) as pool:
        return list(pool.map(work, tasks))


def map_on_cores(work: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> Iterable[Outcome]:
    """A task on each core. Small matrices gain far more from that than from sharing each product among the cores."""
    from joblib import Parallel, cpu_count, delayed, parallel_config

    # The pool replaces a worker whose memory has grown, between two tasks. Nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    with parallel_config("loky", inner_max_num_threads=1, initializer=collect_seldom):
        # Arrays go through pipes. As files, they would outlive a killed run.
        pool = Parallel(min(cpu_count(), MOST_WORKERS), return_as="generator", max_nbytes=None, pre_dispatch="n_jobs+1")
        return list(progress(pool(delayed(work)(task) for task in tasks), description, len(tasks)))
