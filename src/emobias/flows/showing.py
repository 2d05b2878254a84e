"""What a flow run's page shows while it runs: its name, the terminal's notes, and what it waits for."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect import get_client, get_run_logger
from prefect.runtime import flow_run
from prefect.states import Running

from emobias.core.progress import WARNING, notes_to
from emobias.pipeline.workspace import Workspace


def run_name() -> str:
    """Its parameters, and the start of its id. Of a mapping only the keys, since a value may name a reader."""
    parameters = flow_run.parameters.items()
    given = {key: value for key, value in parameters if value is not False and value not in (None, {})}
    subject = given.pop("corpus", None) or given.pop("model", None) or "all corpora"
    parts = (
        ", ".join(value) if isinstance(value, dict) else f"{key}={str(value).rpartition('/')[2]}"
        for key, value in given.items()
    )
    return f"{', '.join([subject, *parts])[:120]} ({str(flow_run.id)[:8]})"


def log(line: str) -> None:
    """On the page of the running task, or else of the flow run. Python's own warnings have that word too."""
    get_run_logger().log(logging.WARNING if WARNING in line else logging.INFO, line.removeprefix(WARNING))


@contextmanager
def taking_its_turn(workspace: Workspace) -> Iterator[None]:
    """With the workspace locked. Until then, the run's state is Waiting and says for what."""
    waited = []

    def show(name: str, message: str | None = None) -> None:
        with get_client(sync_client=True) as client:
            client.set_flow_run_state(flow_run.id, Running(name=name, message=message), force=True)

    def waiting(message: str) -> None:
        log(message)
        show("Waiting", message)
        waited.append(message)

    with notes_to(log), workspace.locked(f"the flow run {flow_run.name}", waiting):
        if waited:
            show("Running")
        yield
