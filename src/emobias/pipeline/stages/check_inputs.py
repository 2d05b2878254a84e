"""The gate before any training. It also finds the topics that the user has named."""

from emobias.corpus.gates.suites import run_gate
from emobias.pipeline.job import Job, write_json
from emobias.pipeline.topic_names import name_topics
from emobias.readers.features import Features
from emobias.readers.gates import feature_rules
from emobias.readers.studied import why_no_study
from emobias.topics.gates import topic_rules
from emobias.topics.topics import Topics


def run(job: Job) -> None:
    rules = [*topic_rules(job.corpus, Topics.load(job.work("topics")), job.params.seed)]
    if not why_no_study(job.corpus):
        rules += feature_rules(job.corpus, Features.load(job.work("features")))
    write_json(run_gate(rules), job.work("check_inputs") / "gate.json")
    name_topics(job)
