from emobias.core.stored import store
from emobias.pipeline.job import Job, write_json
from emobias.topics.discovery import discover_topics
from emobias.topics.gates import topic_rules
from emobias.topics.topics import Topics


def topics(job: Job) -> None:
    found = discover_topics(job.corpus, job.encoder, job.params.topics, job.params.seed)
    store(found, Topics, job.work("topics") / "topics")
    if found.rule:
        job.record_encoder("topics", found.rule.encoder, job.params.topics.encoder)


def check_topics(job: Job) -> None:
    if job.corpus.schema.layers:
        from emobias.corpus.gates.suites import run_gate

        write_json(
            run_gate(topic_rules(job.corpus, job.topics, job.params.seed)), job.work("check_topics") / "gate.json"
        )
