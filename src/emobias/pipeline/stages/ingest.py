"""Reading a corpus into the table contract."""

from emobias.core.progress import warn
from emobias.corpus.removal import without_readers
from emobias.corpus.tables import Corpus
from emobias.files.loading import load_corpus
from emobias.pipeline.erased import Erased
from emobias.pipeline.job import Job


def run(job: Job) -> None:
    corpus, _ = load_corpus(job.name, job.params.corpora[job.name], job.data)
    # A file of the catalog still has them, and so may one that was put in data/ by hand.
    is_erased = Erased.read(job.root).test_for(job.name, bool(job.params.corpora[job.name].file))
    if gone := [number for number, reader in corpus.readers.rows() if is_erased(reader)]:
        corpus = without_readers(corpus, gone, "answer of a reader who was erased")
    corpus.save(job.work("ingest"))
    warn_of_dropped(corpus)


def warn_of_dropped(corpus: Corpus) -> None:
    for reason, count in corpus.origin.dropped.items():
        warn(f"Dropped {count:,}: {reason}.")
