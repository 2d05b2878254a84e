"""Reproducing a workspace, for `emobias run` and for the flows.

DVC decides which stages are due. Their script asks this process to run each, and waits for the answer.
"""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from joblib import cpu_count
from pydantic import ValidationError

from emobias.core.errors import EmobiasError
from emobias.core.progress import Log, note
from emobias.encoders.provenance import revision_of
from emobias.pipeline.dvc import DVC, failure
from emobias.pipeline.execution import Order
from emobias.pipeline.job import Job, read_json
from emobias.pipeline.params import Params
from emobias.pipeline.workers import Worker
from emobias.pipeline.workspace import RUNNER, Workspace

# One worker runs these, and another the rest, so that each can import its libraries while the other works.
COMPUTING = "curate", "features", "topics", "scenarios", "readers", "audit", "transfer"
FOR_COMPUTING = "emobias.encoders.transformer", "sklearn.cluster", "emobias.readers.study"
FOR_GATES = "emobias.pipeline.stages.ingest", "great_expectations"
FOR_PUBLISHING = "emobias.pipeline.stages.report", "emobias.pipeline.stages.register", "mlflow.pyfunc"


def reproduce(
    workspace: Workspace,
    params: Params,
    run: Callable[[Order], None],
    command: Sequence[str] = ("repro",),
    log: Log | None = None,
) -> None:
    """`command` is DVC's, and `log` gets what DVC and the user's own stages print."""
    options = ["--no-run-cache"] * reconcile(workspace.root, params)
    marker, said = secrets.token_hex(), []
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [*DVC, *command, *options],
        cwd=workspace.root,
        env=os.environ | {RUNNER: marker},
        errors="replace",
        bufsize=1,
        **pipes,
    ) as process:
        for line in process.stdout or ():
            text, asked, order = line.rstrip("\n").partition(marker)
            said.append(text)
            if log and text.strip():
                log(text)
            if asked:
                stage, name, root = order.split("\t", 2)
                try:
                    run(Order(stage, name, root, str(workspace.root) if command[0] == "exp" else None))
                except BaseException:
                    process.communicate("")  # The stage fails, and DVC gets to record those before it.
                    raise
                print("done", file=process.stdin)
    if process.returncode:
        raise failure(process.returncode, said)


def reproduce_here(workspace: Workspace, params: Params) -> None:
    log = None if sys.stderr.isatty() and "ipykernel" not in sys.modules else note
    dvc_log = note if workspace.has_own_graph else None
    with closing(Worker(log)) as computing, closing(Worker(log)) as other:
        if cpu_count() == 1:  # A second worker could only import the same libraries again.
            return reproduce(workspace, params, computing.run, log=dvc_log)
        if not all(Job(name, params, workspace.root).results.exists() for name in params.corpora):
            computing.preload(*FOR_COMPUTING)
            other.preload(*FOR_GATES)

        def run(order: Order) -> None:
            if order.stage in COMPUTING:
                other.preload(*FOR_PUBLISHING)
            (computing if order.stage in COMPUTING else other).run(order)

        return reproduce(workspace, params, run, log=dvc_log)


def reconcile(root: Path, params: Params) -> bool:
    """Marks what has changed where DVC can't see it. True if some weights have, so that the run cache is wrong too."""
    stale: list[Path] = []
    for name in params.corpora:
        job = Job(name, params, root)
        stale += filter(_weights_differ, job.work("").glob("*/*/weights.json"))
        if _registry_differs(job):
            (job.work("register") / "registry.json").unlink()
    for path in stale:
        path.unlink()
    return bool(stale)


def _registry_differs(job: Job) -> bool:
    """The registry may be new, or have been changed by hand. Registering again is harmless, but takes seconds."""
    if not (record := job.work("register") / "registry.json").exists():
        return False
    from emobias.registry.promotion import Registration, still_holds

    try:
        return not still_holds(Registration.model_validate_json(record.read_bytes()), job.root, job.models)
    except ValidationError:
        return True


def _weights_differ(record: Path) -> bool:
    try:
        return any(revision_of(model) != revision for model, revision in read_json(record).items())
    except EmobiasError:  # The stage will say so, if the settings still name that model.
        return True
