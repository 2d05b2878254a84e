"""Each stage of dvc.yaml as a Prefect task."""

import json
import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prefect import get_run_logger, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed
from prefect.utilities.annotations import quote

from emobias.core.errors import TransientError
from emobias.pipeline.reproduction import explained
from emobias.pipeline.workspace import STAGE_LOG

RETRY_DELAYS = [5, 30, 120]


def is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return isinstance(state.data, TransientError)


retried_task = task(
    cache_policy=NO_CACHE,
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=is_transient,
)


def run_stages(repo: Any, corpora: Collection[str] | None, run_cache: bool) -> str:
    """Those of some corpora, or all. They run one at a time, since DVC locks a workspace. Returns the last's name."""
    from dvc.repo.reproduce import get_active_graph, plan_repro

    graph = get_active_graph(repo.index.graph)
    wanted = [stage for stage in repo.index.stages if corpora is None or stage.addressing.partition("@")[2] in corpora]
    states: dict[Any, Any] = {}
    for stage in plan_repro(graph, wanted):
        states[stage] = run_stage.with_options(name=stage.addressing.partition("@")[0], task_run_name=stage.addressing)(
            quote((repo, stage)),
            run_cache,
            wait_for=[states[before] for before in graph.successors(stage)],
            return_state=True,
        )
        states[stage].result()
    return str(list(states)[-1].addressing)


@retried_task
def run_stage(order: Any, run_cache: bool) -> Any:
    repo, stage = order
    with explained(), _forwarding_output(get_run_logger().info) as ran:
        repo.reproduce(stage.addressing, single_item=True, run_cache=run_cache)
    for output in stage.outs:
        if (gate := Path(output.fs_path, "gate.json")).is_file() and (checks := json.loads(gate.read_bytes())):
            create_table_artifact(checks, description=f"The checks that passed in {stage.addressing}")
    return Completed(name="Completed" if ran.is_set() else "Cached")


@contextmanager
def _forwarding_output(log: Callable[[str], None]) -> Iterator[threading.Event]:
    """A stage makes this file only if it really runs, and what it prints there is logged as it comes."""
    ran, finished = threading.Event(), threading.Event()

    def follow(path: Path) -> None:
        done, last = 0, False
        while not last:
            last = finished.wait(0.5)
            if path.exists():
                ran.set()
                *lines, _ = path.read_text(encoding="utf-8", errors="replace").split("\n")
                for line in lines[done:]:
                    log(line)
                done = len(lines)

    with TemporaryDirectory() as scratch:
        os.environ[STAGE_LOG] = str(path := Path(scratch, "log"))
        follower = threading.Thread(target=follow, args=[path])
        follower.start()
        try:
            yield ran
        finally:
            finished.set()
            follower.join()
            del os.environ[STAGE_LOG]
