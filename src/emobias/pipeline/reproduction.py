"""Driving DVC, for `emobias run` and for the flows."""

import logging
import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from emobias.core.errors import EmobiasError, TransientError
from emobias.encoders.revisions import revision_of
from emobias.pipeline.job import Job, read_json
from emobias.pipeline.params import Params


def reproduce(root: Path, params: Params) -> None:
    with opened(root) as repo:
        repo.reproduce(run_cache=not reconcile(root, params, root))


@contextmanager
def opened(root: Path) -> Iterator[Any]:
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    with chdir(root), explained(), Repo() as repo:
        yield repo


@contextmanager
def explained() -> Iterator[None]:
    from dvc.exceptions import DvcException
    from dvc.stage.exceptions import StageCmdFailedError

    try:
        yield
    except DvcException as error:
        cause = error.__cause__ or error
        if not isinstance(cause, StageCmdFailedError):
            raise EmobiasError(f"DVC stopped: {cause}") from error
        # The stage has already said why, unless a signal ended it.
        status = int(str(cause).rpartition(" ")[2])
        kind = TransientError if status == os.EX_TEMPFAIL or not 0 < status < 128 else EmobiasError
        raise kind(f"The run stopped: {error}.") from error


def reconcile(root: Path, params: Params, registry: Path) -> bool:
    """Marks what has changed where DVC can't see it. True if some weights have, so that the run cache is wrong too."""
    stale: list[Path] = []
    for name in params.corpora:
        job = Job(name, params, root)
        stale += filter(_weights_differ, job.work("").glob("*/weights.json"))
        if _registry_differs(job, registry):
            (job.work("register") / "registry.json").unlink()
    for path in stale:
        path.unlink()
    return bool(stale)


def _registry_differs(job: Job, registry: Path) -> bool:
    """The registry may be new, or have been changed by hand. Registering again is harmless, but takes seconds."""
    if not (record := job.work("register") / "registry.json").exists():
        return False
    from emobias.registry.promotion import Registration, still_holds

    try:
        return not still_holds(Registration.model_validate_json(record.read_bytes()), registry, job.models)
    except ValidationError:
        return True


def _weights_differ(record: Path) -> bool:
    try:
        return any(revision_of(model) != revision for model, revision in read_json(record).items())
    except EmobiasError:  # The stage will say so, if the settings still name that model.
        return True
