"""What a run found, and where it is."""

import textwrap

from emobias.pipeline.job import Job, read_json


def closing_summary(job: Job) -> str:
    simulated = " (simulated data)" if job.corpus.origin.simulated else ""
    findings = (
        textwrap.fill(finding, 100, initial_indent="- ", subsequent_indent="  ")
        for finding in read_json(job.work("report") / "findings.json")
    )
    models = (
        f"Model:  {model['name']} version {model['version']} is {model['standing']}, in "
        f"{job.models / model['name'].rpartition('-')[2]}"
        + ("" if model["standing"] == "champion" else f"\n        It wasn't promoted: {model['reason']}")
        for model in read_json(job.work("register") / "registry.json")["models"]
    )
    pages = [f"All corpora: {job.root / 'overview.html'}"] if len(job.params.corpora) > 1 else []
    pages.append(f"Report: {job.results / 'report.html'}")
    return "\n".join(["", f"{job.name}{simulated}", *findings, "", *models, *pages])
