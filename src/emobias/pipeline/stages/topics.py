"""Finding a corpus's topics."""

from emobias.pipeline.job import Job
from emobias.topics.discovery import discover_topics


def run(job: Job) -> None:
    topics = discover_topics(job.corpus, job.runtime.encoder, job.params.topics, job.params.seed)
    topics.save(job.work("topics"))
    job.record_weights("topics", [job.params.topics.encoder or "small"] if topics.rule else [])
