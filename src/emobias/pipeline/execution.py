"""Running one stage in this process."""

import os
import time
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.parallel import one_blas_thread
from emobias.core.progress import note
from emobias.core.writing import write_whole
from emobias.pipeline.cluster import RayMap
from emobias.pipeline.erased import Erased
from emobias.pipeline.job import Job
from emobias.pipeline.migration import upgrade
from emobias.pipeline.params import Params
from emobias.pipeline.plan import STAGES, read_plan
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.topic_names import remember_topics
from emobias.pipeline.workspace import Workspace

WORTH_A_LINE = 1.0


@dataclass(frozen=True)
class Order:
    """A stage that DVC wants run."""

    stage: str
    name: str
    """The corpus or the transfer; empty for a stage that runs once."""
    root: str
    experiment_of: str | None = None

    def __str__(self) -> str:
        return "@".join(filter(None, [self.stage, self.name]))


def run_stage(order: Order) -> None:
    root, real = Path(order.root).resolve(), Workspace(Path(order.experiment_of or order.root).resolve())
    if order.stage not in STAGES:
        upgrade(real)
        raise EmobiasError("This workspace's dvc.yaml has now been brought up to date. Run the same command again.")
    if Erased.read(real.root).unfinished:
        raise EmobiasError("An erasure was stopped halfway. `emobias erase` again, or `emobias run`, finishes it.")
    umask, started = close_to_outsiders(real), time.monotonic()
    os.umask(os.umask(umask) | umask)
    params = Params.read(root)
    cluster = RayMap(params.compute) if params.compute.ray else None
    job = Job(order.name, params, root, real.root if order.experiment_of else None, cluster)
    remember_topics(job, real.root)
    with Workspace(root).stage_lock(), chdir(root):
        for stage in _due(job, order.stage):
            module = import_module(f"emobias.pipeline.stages.{stage}")
            with one_blas_thread():
                module.run(job)
    if (seconds := time.monotonic() - started) >= WORTH_A_LINE:
        note(f"✓ {order} ({seconds:.0f} s)")


def _due(job: Job, stage: str) -> list[str]:
    """DVC reads the plan when it starts, which is too early where a corpus was added, changed or removed by hand.

    So a stage first runs any earlier one that DVC left out, and does nothing if it no longer applies.
    """
    plan = read_plan(job.root)
    applying = [name for name, listed in STAGES.items() if listed and job.name in plan[listed]]
    if STAGES[stage] and stage not in applying:
        write_whole(job.work(stage) / "skipped.txt", "This stage no longer applies to this corpus.\n")
        return []
    earlier = takewhile(stage.__ne__, STAGES if stage != "transfer" else ())
    return [*(name for name in earlier if name in applying and not job.work(name).exists()), stage]
