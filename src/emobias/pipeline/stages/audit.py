"""The topic audit."""

from emobias.pipeline.job import Job
from emobias.topics.study import audit_topics
from emobias.topics.topics import Topics


def run(job: Job) -> None:
    topics = Topics.load(job.work("topics"))
    audit_topics(job.corpus, topics, job.params, job.runtime, job.flagged).save(job.work("audit"))
    job.record_weights("audit", [job.params.audit.encoder or "base", job.params.outside.model])
