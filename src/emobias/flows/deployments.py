"""`python -m emobias.flows.deployments [CRON]` serves the flows, on the server that PREFECT_API_URL names."""

import sys

from prefect import serve
from prefect.types.entrypoint import EntrypointType

from emobias.flows.scoring import batch_scoring
from emobias.flows.studies import pipeline, reader_study, topic_audit

NAME = "emobias"


def serve_deployments(cron: str | None = None) -> None:
    """The schedule is the whole pipeline's. The Prefect UI adds one to any deployment."""
    deployments = [
        flow.to_deployment(
            NAME,
            description=flow.description.partition("\nArgs:")[0].strip(),
            cron=cron if flow is pipeline else None,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow in (pipeline, reader_study, topic_audit, batch_scoring)
    ]
    serve(*deployments, print_starting_message=False, query_seconds=2)


if __name__ == "__main__":
    serve_deployments(*sys.argv[1:])
