"""The record of the topics that the user last saw, where DVC has none to give a stage."""

from contextlib import suppress
from dataclasses import replace

from emobias.core.errors import EmobiasError
from emobias.core.writing import write_whole
from emobias.pipeline.job import Job
from emobias.pipeline.workspace import Workspace
from emobias.topics.naming import Naming


def remember_topics(job: Job, workspace: Workspace) -> None:
    """Call it before a stage can change the topics. `job` may be in an experiment's copy of `workspace`.

    An older workspace has no record yet, and `dvc checkout` deletes one whose hash was forgotten.
    """
    if job.name not in job.params.topic_names:
        return
    seen, backup = replace(job, root=workspace.root), workspace.local / "naming" / f"{job.name}.json"
    if seen.naming_file.exists():
        write_whole(backup, seen.naming_file.read_text(encoding="utf-8"))
    elif not backup.exists():
        with suppress(OSError, ValueError, EmobiasError):  # There are no topics yet, or they are of other texts.
            write_whole(backup, Naming.of(seen.corpus, seen.topics).model_dump_json())
    if backup.exists() and not job.naming_file.exists():
        write_whole(job.naming_file, backup.read_text(encoding="utf-8"))
