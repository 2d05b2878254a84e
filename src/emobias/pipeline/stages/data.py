from emobias.core.writing import write_whole
from emobias.pipeline import data_folder
from emobias.pipeline.job import Job
from emobias.pipeline.workspace import Workspace


def prune_data(job: Job) -> None:
    data_folder.prune_data(Workspace(job.root.resolve()), job.params)
    # Always the same, so that `ingest` waits for this stage and is never run again because of it.
    write_whole(job.root / data_folder.PRUNED, "data/ holds no file that a corpus has stopped using.\n")
