"""The connection to MLflow, and one run for each distinct result."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from emobias.core.errors import EmobiasError, TransientError
from emobias.core.writing import replacing
from emobias.inference.saved import load_card
from emobias.registry.relocation import artifact_location, follow_move
from emobias.registry.saved import model_hash
from emobias.registry.tags import FINGERPRINT, MODEL_HASH, RETIRED

DATABASE = "mlflow.db"
# Without it, MLflow's UI opens an experiment on its pages for generative models, which are empty.
KIND = {"mlflow.experimentKind": "custom_model_development"}


def own_store(root: Path) -> str:
    return f"sqlite:///{root.resolve() / DATABASE}"


@contextmanager
def connect(root: Path, uri: str | None = None) -> Iterator[Any]:
    """Unless one is given: MLFLOW_TRACKING_URI if it is set, or else the workspace's own database."""
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    # MLflow's own seven retries wait four minutes for a server that isn't there.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or own_store(root)
    try:
        if (root / DATABASE).exists():
            follow_move(root / DATABASE)
        elif uri == own_store(root):
            _create_database(root.resolve() / DATABASE)
        # mlflow.set_tracking_uri would also set the variable, and send the next workspace's models here.
        yield mlflow.MlflowClient(uri, uri)
    except MlflowException as error:
        cause = error.message.splitlines()[0][:200]
        if error.get_http_status_code() < 500:
            raise EmobiasError(f"MLflow refused: {cause}. Check the model's name and MLFLOW_TRACKING_URI.") from error
        raise TransientError(f"MLflow failed: {cause}. Check MLFLOW_TRACKING_URI and the server.") from error


def _create_database(path: Path) -> None:
    """MLflow builds its tables over seconds, and can't take up a database that was left halfway."""
    with replacing(path) as partial:
        for leftover in path.parent.glob(f"{partial.name}*"):
            leftover.unlink()
        mlflow.MlflowClient(f"sqlite:///{partial}").search_experiments()


@contextmanager
def existing_registry(root: Path) -> Iterator[Any]:
    if not os.environ.get("MLFLOW_TRACKING_URI") and not (root / DATABASE).exists():
        raise EmobiasError(
            f"There is no {DATABASE} in {root.resolve()}. Name the workspace with --workspace, or set "
            "MLFLOW_TRACKING_URI."
        )
    with connect(root) as client:
        yield client


@contextmanager
def downloaded(uri: str, root: Path) -> Iterator[Path]:
    with existing_registry(root) as client, download(client, uri) as folder:
        if uri.startswith("models:/"):  # This covers format 1 too, whose folders hold no hashes.
            registered = _version(client, uri).tags.get(MODEL_HASH)
            if registered not in (None, model_hash(folder)):
                raise EmobiasError(
                    f"The files of {uri} are damaged: they aren't those that were registered. Restore them."
                )
        yield folder


@contextmanager
def download(client: Any, uri: str) -> Iterator[Path]:
    if uri.startswith("models:/"):  # MLflow would look the name up in its global registry, and not in the client's.
        if reason := (version := _version(client, uri)).tags.get(RETIRED):
            raise EmobiasError(f"{uri} was retired. {reason} Use models:/{version.name}@champion.")
        uri = client.get_model_version_download_uri(version.name, version.version)
    with TemporaryDirectory() as scratch:
        yield Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch, tracking_uri=client.tracking_uri))


def _version(client: Any, uri: str) -> Any:
    if not (parts := re.fullmatch(r"models:/([\w-]+)(?:@([\w-]+)|/(\d+|latest))/?", uri)):
        raise EmobiasError(f"Write {uri} as models:/NAME@ALIAS, models:/NAME/VERSION or models:/NAME/latest.")
    name, alias, number = parts.groups()
    if alias:
        return client.get_model_version_by_alias(name, alias)
    if number == "latest":
        number = max((int(one.version) for one in client.search_model_versions(f"name = '{name}'")), default=1)
    return client.get_model_version(name, str(number))


def record_run(
    client: Any,
    root: Path,
    corpus: str,
    settings: Mapping[str, Any],
    metrics: Mapping[str, Any],
    report: Path,
    models: Sequence[Path],
    title: str | None = None,
) -> str:
    """The id of the finished run that holds exactly this, which is made if there is none."""
    tags = {f"data_hash.{folder.name}": load_card(folder).data_hash for folder in models}
    tags |= {f"{MODEL_HASH}.{folder.name}": model_hash(folder) for folder in models}
    fingerprint = hashlib.sha256(json.dumps([settings, metrics, tags]).encode() + report.read_bytes()).hexdigest()
    experiment_id = _experiment(client, root, corpus)
    if same := client.search_runs(
        [experiment_id], f"tags.{FINGERPRINT} = '{fingerprint}' and attributes.status = 'FINISHED'"
    ):
        return str(same[0].info.run_id)

    name = f"{title or corpus} ({fingerprint[:6]})"
    run = client.create_run(experiment_id, tags=tags | {FINGERPRINT: fingerprint}, run_name=name).info
    numbers = {key: value for key, value in _flat(metrics).items() if isinstance(value, int | float)}
    client.log_batch(
        run.run_id,
        metrics=[Metric(key, value, run.start_time, 0) for key, value in numbers.items()],
        params=[Param(key, str(value)[:6000]) for key, value in _flat(settings).items()],
    )
    client.log_artifact(run.run_id, str(report))
    for folder in models:
        client.log_artifacts(run.run_id, str(folder), folder.name)
    client.set_terminated(run.run_id)
    return str(run.run_id)


def _experiment(client: Any, root: Path, corpus: str) -> str:
    """One that the user deleted stays so, and keeps its name. The next has a number."""
    for name in chain([f"emobias-{corpus}"], (f"emobias-{corpus} ({number})" for number in count(2))):
        if not (experiment := client.get_experiment_by_name(name)) or experiment.lifecycle_stage == "active":
            break
    if not experiment:
        remote = client.tracking_uri.startswith(("http", "databricks"))
        return str(client.create_experiment(name, None if remote else artifact_location(root), KIND))
    for key in KIND.keys() - experiment.tags.keys():
        client.set_experiment_tag(experiment.experiment_id, key, KIND[key])
    return str(experiment.experiment_id)


def is_kept(client: Any, run: str) -> bool:
    """A deleted run's files go with the next `mlflow gc`."""
    try:
        return bool(client.get_run(run).info.lifecycle_stage == "active")
    except MlflowException as error:
        if error.get_http_status_code() != 404:
            raise
        return False


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        name = prefix + re.sub(r"[^\w-]", "_", key)[:60]  # MLflow refuses most punctuation in a key.
        flat |= _flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat
