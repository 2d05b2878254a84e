"""The page across corpora."""

from dataclasses import replace
from urllib.parse import quote

from emobias.curation.study import Curation
from emobias.pipeline.job import Job
from emobias.pipeline.stages.corpus import audit_of, study_of, why_no_study_of
from emobias.reporting.corpus import answers_on
from emobias.reporting.overview import Studied, overview_report


def run(job: Job) -> None:
    overview_report([_studied(replace(job, name=name)) for name in job.params.corpora]).save(job.root / "overview.html")


def _studied(job: Job) -> Studied:
    corpus, study, audit = job.corpus, study_of(job), audit_of(job)
    curation = Curation.load(job.work("curate")).tables
    answers = answers_on(audit.topics.names if audit else (), study or why_no_study_of(corpus), audit, curation)
    report = quote((job.results / "report.html").relative_to(job.root).as_posix())
    audits = audit.by_layer if audit else {}
    return Studied(job.name, report, corpus.origin.simulated, len(corpus.texts), answers, study, audits)
