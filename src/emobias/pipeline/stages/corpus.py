"""Reading a corpus, and its gate."""

from emobias.core.progress import note
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.suites import run_gate
from emobias.corpus.loading import load_corpus
from emobias.corpus.storage import contract, write_corpus
from emobias.pipeline.job import Job, write_json


def ingest(job: Job) -> None:
    corpus = load_corpus(job.name, job.params.corpora[job.name], job.data)
    write_corpus(corpus, job.work("ingest"))
    for reason, count in corpus.origin.dropped.items():
        note(f"Dropped {count:,}: {reason}.")


def check_corpus(job: Job) -> None:
    promised = contract(job.corpus.schema)
    contracts = {f"{name}.parquet": (getattr(job.corpus, name).schema, columns) for name, columns in promised.items()}
    write_json(run_gate(corpus_rules(job.corpus), contracts), job.work("check_corpus") / "gate.json")
