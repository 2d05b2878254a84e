"""Hashing the code that each stage runs, and clearing data/ of what no corpus uses."""

import hashlib

from emobias.core.imports import files_behind
from emobias.core.writing import write_whole
from emobias.pipeline import data_folder
from emobias.pipeline.job import Job
from emobias.pipeline.plan import STAGES, update_plan
from emobias.pipeline.workspace import Workspace


def run(job: Job) -> None:
    data_folder.prune_data(Workspace(job.root.resolve()), job.params)
    update_plan(job.root, job.params.corpora)
    for stage in STAGES:
        code = b"".join(file.read_bytes() for file in files_behind(f"{__package__}.{stage}"))
        write_whole(job.root / data_folder.PREPARED / stage, hashlib.sha256(code).hexdigest())
