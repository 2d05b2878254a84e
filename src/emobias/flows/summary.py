"""What a flow run shows when it is done."""

import os
import re

from prefect.artifacts import create_link_artifact, create_markdown_artifact

from emobias.flows.environment import MLFLOW_UI, MODEL_PAGES
from emobias.pipeline.job import Job, read_json


def publish(job: Job, experiment: str | None) -> None:
    registered = read_json(job.work("register") / "registry.json")
    simulated = " (simulated data)" if job.corpus.origin.simulated else ""
    lines = [
        f"## {_plain(job.name)}{simulated}",
        *(f"- {_plain(finding)}" for finding in read_json(job.work("report") / "findings.json")),
        *(f"- Dropped {count:,}: {_plain(reason)}." for reason, count in job.corpus.origin.dropped.items()),
        "",
        *(
            _plain("{name} version {version} is {standing}: {reason}".format(**one)) + "\n"
            for one in registered["models"]
        ),
        f"DVC experiment: `{experiment}`" if experiment else f"Report: {_plain(str(job.results / 'report.html'))}",
    ]
    # Under one key, Prefect shows a corpus's findings run by run.
    key = "findings-" + re.sub("[^a-z0-9]+", "-", job.name.lower())
    create_markdown_artifact("\n".join(lines), key, description=f"Findings on {_plain(job.name)}")
    if server := os.environ.get(MLFLOW_UI):
        run = f"{server}/#/experiments/{registered['experiment_id']}/runs/{registered['run']}"
        links = {"Scores": run, "Report": f"{run}/artifacts/report.html"}
        for one in registered["models"]:
            links[f"The {one['name'].rpartition('-')[2]} model"] = (
                f"{server}/#/models/{one['name']}/versions/{one['version']}"
            )
        for title, link in links.items():
            create_link_artifact(link + MODEL_PAGES, f"{title} in MLflow", description=f"{title} of {_plain(job.name)}")


def _plain(text: str) -> str:
    """Findings hold users' names for labels and topics, which must not become links, images or HTML."""
    return re.sub(r"[\\`*_\[\]<>!#|~&:@]", r"\\\g<0>", " ".join(text.split()))
