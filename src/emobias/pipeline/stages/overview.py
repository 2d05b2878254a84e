"""The page across corpora."""

from dataclasses import replace

from emobias.pipeline.job import Job
from emobias.pipeline.stages.corpus import audit_of, study_of
from emobias.reporting.overview import overview_sections
from emobias.reporting.page import Report
from emobias.topics.audit import Audit


def run(job: Job) -> None:
    studies, audits = {}, dict[str, Audit]()
    for one in (replace(job, name=name) for name in job.params.corpora):
        if study := study_of(one):
            studies[study.provenance.title] = study
        if audit := audit_of(one):
            audits |= {f"{audit.provenance.title}: {layer}": tables for layer, tables in audit.by_layer.items()}
    Report("All corpora", overview_sections(studies, audits)).save(job.root / "overview.html")
