from dataclasses import replace

from emobias.pipeline.job import Job, read_json
from emobias.readers.summary import ReaderStudy
from emobias.report.overview import overview_sections
from emobias.report.page import render
from emobias.topics.audit import Audit


def overview(job: Job) -> None:
    studies, audits = {}, {}
    for one in (replace(job, name=name) for name in job.params.corpora):
        name = f"{one.name} (simulated)" if one.corpus.origin.simulated else one.name
        if "r2" in read_json(one.results / "readers.json"):
            studies[name] = ReaderStudy.read(one.results / "readers")
        for layer in read_json(one.results / "topics.json")["f1"]:
            audits[f"{name}: {layer}"] = Audit.read(one.results / "topics").part("layer", layer)
    page = render("All corpora", overview_sections(studies, audits), simulated=False)
    (job.root / "overview.html").write_text(page, encoding="utf-8")
