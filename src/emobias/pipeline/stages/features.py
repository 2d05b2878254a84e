"""Vectors, splits, PEB and demographics for the reader study."""

from emobias.pipeline.job import Job
from emobias.readers.features import reader_features


def run(job: Job) -> None:
    reader_features(job.corpus, job.params, job.runtime).save(job.work("features"))
    job.record_weights("features", [] if len(job.corpus.vectors) else [job.params.readers.encoder or "base"])
