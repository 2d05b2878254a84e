"""Reading a corpus into the table contract."""

from emobias.core.progress import note
from emobias.files.loading import load_corpus
from emobias.pipeline.job import Job


def run(job: Job) -> None:
    corpus, _ = load_corpus(job.name, job.params.corpora[job.name], job.data)
    corpus.save(job.work("ingest"))
    for reason, count in corpus.origin.dropped.items():
        note(f"Dropped {count:,}: {reason}.")
