"""The gate before a model is registered."""

from emobias.corpus.gates.suites import run_gate
from emobias.encoders.given import encoder_of
from emobias.pipeline.job import Job, write_json
from emobias.registry.gates import model_rules


def run(job: Job) -> None:
    texts, encoder = job.corpus.texts_in(), encoder_of(job.corpus, job.runtime.encoder)
    rules = (rule for folder in sorted(job.models.iterdir()) for rule in model_rules(folder, texts, encoder))
    write_json(run_gate(rules), job.work("check_models") / "gate.json")
