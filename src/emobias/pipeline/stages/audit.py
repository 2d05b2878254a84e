"""The topic audit."""

from emobias.pipeline.job import Job
from emobias.topics.study import audit_topics
from emobias.topics.topics import Topics


def run(job: Job) -> None:
    audit_topics(job.corpus, Topics.load(job.work("topics")), job.params, job.runtime).save(job.work("audit"))
    job.record_weights("audit", [job.params.audit.encoder or "base", job.params.outside.model])
