"""Retiring all that was registered for a corpus: no version can be served again, and its runs are deleted."""

import os
import re
import secrets
import sqlite3
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from mlflow.entities import ViewType

from emobias.core.errors import EmobiasError
from emobias.inference.saved import KINDS
from emobias.registry.tags import FINGERPRINT, RETIRED
from emobias.registry.tracking import DATABASE, connect, own_store

REASON = "A reader whose answers it may have been trained on was erased."


def retire(root: Path, corpora: Collection[str]) -> list[str]:
    """In the workspace's own registry, and in the one that MLFLOW_TRACKING_URI names. Gives the versions."""
    retired: list[str] = []
    stores = [*[own_store(root)] * (root / DATABASE).exists(), *filter(None, [os.environ.get("MLFLOW_TRACKING_URI")])]
    for store in stores:
        with connect(root, store) as client:
            retired += (one for name in corpora for kind in KINDS for one in _retire_versions(client, f"{name}-{kind}"))
            runs = [run for name in corpora for run in _delete_runs(client, name)]
            if runs and store == own_store(root):
                _collect_garbage(client, store, runs)
    if (root / DATABASE).exists():
        with closing(sqlite3.connect(root / DATABASE, timeout=600)) as database:
            database.execute("VACUUM")  # A deleted row stays in the file until then.
    return retired


def _retire_versions(client: Any, name: str) -> Iterator[str]:
    if not client.search_registered_models(f"name = '{name}'"):
        return
    for alias in client.get_registered_model(name).aliases:
        client.delete_registered_model_alias(name, alias)
    for version in sorted(client.search_model_versions(f"name = '{name}'"), key=lambda one: int(one.version)):
        if RETIRED not in version.tags:
            client.update_model_version(name, version.version, f"Retired. {REASON}")
            client.set_model_version_tag(name, version.version, RETIRED, REASON)
            yield f"{name} version {version.version}"


def _delete_runs(client: Any, corpus: str) -> Iterator[str]:
    """With those that were deleted before, whose files are still there. An experiment may have been renamed."""
    versions = (one for kind in KINDS for one in client.search_model_versions(f"name = '{corpus}-{kind}'"))
    registered = {version.run_id for version in versions}
    for experiment in client.search_experiments(ViewType.ALL):
        runs = client.search_runs([experiment.experiment_id], f"tags.{FINGERPRINT} != ''", ViewType.ALL, 50_000)
        named = re.fullmatch(rf"emobias-{re.escape(corpus)}( \(\d+\))?", experiment.name)
        for run in runs if named or registered & {run.info.run_id for run in runs} else ():
            if run.info.lifecycle_stage == "active":
                client.delete_run(run.info.run_id)
            yield run.info.run_id


def _collect_garbage(client: Any, store: str, runs: Collection[str]) -> None:
    # Unless it is given an experiment, `mlflow gc` empties the whole bin.
    client.delete_experiment(spare := client.create_experiment(f"emobias {secrets.token_hex()}"))
    options = "--backend-store-uri", store, "--run-ids", ",".join(runs), "--experiment-ids", spare
    command = [sys.executable, "-P", "-m", "mlflow", "gc", *options]
    done = subprocess.run(command, env=os.environ | {"MLFLOW_TRACKING_URI": store}, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EmobiasError(f"MLflow couldn't delete the retired runs: {cause}. Mend that, and erase again.")
