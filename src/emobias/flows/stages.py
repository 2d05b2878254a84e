"""Each stage of dvc.yaml as a Prefect task."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from prefect import task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.states import Completed
from prefect.utilities.annotations import quote

from emobias.core.errors import TransientError
from emobias.flows.showing import log
from emobias.flows.summary import publish
from emobias.pipeline.dvc import dvc
from emobias.pipeline.execution import Order
from emobias.pipeline.job import Job, read_json
from emobias.pipeline.params import Params
from emobias.pipeline.plan import STAGES
from emobias.pipeline.reproduction import reproduce
from emobias.pipeline.stages.ingest import warn_of_dropped
from emobias.pipeline.workers import Worker
from emobias.pipeline.workspace import Workspace

RETRY_DELAYS = [5, 30, 120]


def is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return isinstance(state.data, TransientError)


retried_task = task(
    cache_policy=NO_CACHE,
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=is_transient,
)


def run_stages(workspace: Workspace, params: Params, names: Sequence[str], overrides: Mapping[str, Any]) -> None:
    """Those of some corpora, one at a time, since DVC locks a workspace. With `overrides`, as an experiment."""
    experiment = f"flow-{str(flow_run.id)[:8]}" if overrides else None
    command = ["exp", "run", "--temp", "--name", experiment] if experiment else ["repro"]
    command += [f"--set-param=++{key}={_as_override(value)}" for key, value in overrides.items()]
    everything = list(names) == list(params.corpora)
    command += [] if everything else [f"register@{name}" for name in names]
    states: dict[str, Any] = {}

    def run(order: Order, worker: Worker | None) -> None:
        task = run_stage.with_options(name=order.stage, task_run_name=str(order))
        job = Job(order.name, params, Path(order.root))
        states[str(order)] = task(quote((order, job, worker)), wait_for=list(states.values())[-1:], return_state=True)
        states[str(order)].result()
        if experiment and worker and order.stage == "register":  # DVC deletes the experiment's folder when it ends.
            publish(job, experiment)

    with closing(Worker(log)) as worker:
        reproduce(workspace, params, partial(run, worker=worker), command, log)
    for listed in dvc(workspace.root, "stage", "list", "--name-only").split():
        stage, _, name = listed.partition("@")
        if stage in STAGES and listed not in states and (everything or name in names):
            run(Order(stage, name, str(workspace.root)), None)
    for name in () if experiment else names:
        publish(Job(name, params, workspace.root), None)


@retried_task
def run_stage(work: tuple[Order, Job, Worker | None]) -> Any:
    """Without a worker, it shows a stage that DVC skipped."""
    order, job, worker = work
    if worker:
        worker.run(order)
    elif order.stage == "ingest":
        warn_of_dropped(job.corpus)
    if (gate := job.work(order.stage) / "gate.json").is_file() and (checks := read_json(gate)):
        create_table_artifact(checks, description=f"The checks that passed in {order}")
    return Completed(name="Completed" if worker else "Cached")


def _as_override(value: Any) -> str:
    """In Hydra's syntax, which DVC takes. It is JSON, but for a mapping's keys."""
    if isinstance(value, Mapping):
        keys = (re.sub(r"[][\\(){}:=, ]", r"\\\g<0>", str(key)) for key in value)
        return f"{{{','.join(f'{key}:{_as_override(item)}' for key, item in zip(keys, value.values(), strict=True))}}}"
    return json.dumps(value, ensure_ascii=False)
