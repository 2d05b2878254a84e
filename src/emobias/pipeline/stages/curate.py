"""Gold, and the screen of readers."""

from emobias.core.spreadsheets import for_spreadsheets
from emobias.curation.study import curate
from emobias.pipeline.job import Job, write_json


def run(job: Job) -> None:
    curation = curate(job.corpus, job.params, job.runtime)
    for_spreadsheets(curation.screen).write_csv(curation.save(job.work("curate")) / "screen.csv")
    # The studies depend on this alone, so that they don't run again when only gold changes.
    write_json(curation.flagged.tolist(), job.work("flagged") / "readers.json")
    encoders = [] if len(job.corpus.vectors) else [one.spec.model for one in curation.provenance.encodings]
    job.record_weights("curate", encoders)
