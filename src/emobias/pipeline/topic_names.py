"""The user's names for topics, and the record of the topics that the user last saw.

Names apply only to what users see, so that renaming a topic retrains nothing.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.writing import write_whole
from emobias.pipeline.job import Job
from emobias.topics.naming import Naming, carry_names
from emobias.topics.topics import Topics


def name_topics(job: Job) -> dict[str, str]:
    """Carries the user's names over to the present topics, and keeps these for the next change."""
    now = _present(job)
    naming = carry_names(last_naming(job) or now, now, job.params.topic_names.get(job.name, {}))
    write_whole(_record(job), naming.model_dump_json())
    return naming.renames


def last_naming(job: Job) -> Naming | None:
    return Naming.model_validate_json(_record(job).read_bytes()) if _record(job).exists() else None


def remember_topics(job: Job, workspace: Path) -> None:
    """Call it before a stage can change the topics. `job` may be in an experiment's copy of `workspace`.

    `dvc checkout` deletes a record whose hash was forgotten, so there is a second copy.
    """
    if job.name not in job.params.topic_names:
        return
    seen, backup = replace(job, root=workspace), workspace / ".emobias" / "local" / "naming" / f"{job.name}.json"
    if _record(seen).exists():
        write_whole(backup, _record(seen).read_text(encoding="utf-8"))
    elif not backup.exists():
        with suppress(OSError, ValueError, EmobiasError):  # There are no topics yet, or they are of other texts.
            write_whole(backup, _present(seen).model_dump_json())
    if backup.exists() and not _record(job).exists():
        write_whole(_record(job), backup.read_text(encoding="utf-8"))


def _present(job: Job) -> Naming:
    return Naming.of(pl.read_parquet(job.work("ingest") / "texts.parquet", glob=False), Topics.load(job.work("topics")))


def _record(job: Job) -> Path:
    return job.work("name_topics") / "naming.json"
