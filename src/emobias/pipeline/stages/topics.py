from emobias.core.stored import store
from emobias.pipeline.job import Job
from emobias.topics.discovery import discover_topics
from emobias.topics.topics import Topics


def topics(job: Job) -> None:
    found = discover_topics(job.corpus, job.encoder, job.params.topics, job.params.seed)
    store(found, Topics, job.work("topics") / "topics")
    if found.rule:
        job.record_encoder("topics", found.rule.encoder)
