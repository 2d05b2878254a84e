"""The gate on a corpus as it was read."""

import shutil

from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.suites import run_gate
from emobias.corpus.tables import contract
from emobias.pipeline.job import Job, write_json
from emobias.pipeline.plan import STAGES, read_plan, update_plan


def run(job: Job) -> None:
    promised = contract(job.corpus.schema)
    contracts = {f"{name}.parquet": (getattr(job.corpus, name).schema, columns) for name, columns in promised.items()}
    write_json(run_gate(corpus_rules(job.corpus), contracts), job.work("check_corpus") / "gate.json")
    before = read_plan(job.root)
    update_plan(job.root, job.params.corpora, [job.corpus])
    if read_plan(job.root) != before:  # DVC doesn't know of this corpus's studies, so it won't renew them.
        for stage in filter(STAGES.get, STAGES):
            shutil.rmtree(job.work(stage), ignore_errors=True)
