"""`emobias up`: Prefect, MLflow and the deployments for one workspace, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import httpx
from filelock import Timeout

from emobias.core.errors import EmobiasError
from emobias.core.permissions import private_file
from emobias.core.processes import process_group
from emobias.flows.environment import MLFLOW_UI, MODEL_PAGES, WORKSPACE
from emobias.pipeline.job import read_json
from emobias.pipeline.workspace import Workspace
from emobias.registry.tracking import connect

HOST = "127.0.0.1"
PREFECT_PORT, MLFLOW_PORT = 4200, 5000
START_SECONDS = 240


def run_servers(workspace: Workspace, prefect_port: int | None, mlflow_port: int | None, cron: str | None) -> None:
    """Until SIGINT or SIGTERM, or until one of them stops."""
    remote = os.environ.get("MLFLOW_TRACKING_URI", "")
    remote = remote if remote.startswith("http") else ""
    prefect_port = choose_port(prefect_port, PREFECT_PORT, "--prefect-port", besides=mlflow_port)
    mlflow_port = None if remote else choose_port(mlflow_port, MLFLOW_PORT, "--mlflow-port", besides=prefect_port)
    prefect, mlflow = f"http://{HOST}:{prefect_port}", _without_password(remote) or f"http://{HOST}:{mlflow_port}"
    environment = os.environ | {
        WORKSPACE: str(workspace.root),
        MLFLOW_UI: mlflow,
        "PREFECT_HOME": str(workspace.local / "prefect"),
        "PREFECT_API_URL": f"{prefect}/api",
        # Prefect's default lets any web page that the user opens start a run.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": prefect,
        "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
        # On a busy machine, the default of 10 seconds is too short.
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(workspace.servers_lock())
        except Timeout:
            raise EmobiasError("`emobias up` is already running for this workspace.") from None
        running: dict[Path, subprocess.Popen[bytes]] = {}

        def start(name: str, *arguments: str) -> None:
            log = private_file(workspace.local / f"{name}.log")
            command = sys.executable, "-P", "-m", *arguments
            running[log] = stack.enter_context(process_group(command, log, env=environment, cwd=workspace.local))

        # A run's logs may be about a private file that it scored.
        (workspace.local / "prefect").mkdir(mode=0o700, parents=True, exist_ok=True)
        start("prefect", "emobias.flows.prefect_server", HOST, str(prefect_port))
        if not remote:
            with connect(workspace.root) as client:
                store = client.tracking_uri
            address = "--host", HOST, "--port", str(mlflow_port)
            start("mlflow", "mlflow", "server", "--backend-store-uri", store, "--workers", "1", *address)
        _wait(running, lambda: httpx.get(f"{prefect}/api/health").is_success)
        start("deployments", "emobias.flows.deployments", *filter(None, [cron]))
        _wait(running, lambda: httpx.get(f"{prefect}/api/deployments/name/batch-scoring/emobias").is_success)
        _wait(running, lambda: bool(remote) or httpx.get(f"{mlflow}/health").is_success)
        print(
            f"Prefect: {prefect}\nMLflow:  {mlflow}/#/{_first_page(workspace)}{MODEL_PAGES}\nCtrl-C stops them.",
            flush=True,
        )
        _wait(running, lambda: False, float("inf"))


def _first_page(workspace: Workspace) -> str:
    """Of MLflow's UI: the latest run, or else the models."""
    records = sorted(workspace.root.glob("work/*/register/registry.json"), key=lambda path: path.stat().st_mtime)
    return "experiments/{experiment_id}/runs/{run}".format(**read_json(records[-1])) if records else "models"


def _wait(
    running: Mapping[Path, subprocess.Popen[bytes]], ready: Callable[[], bool], seconds: float = START_SECONDS
) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for log, process in running.items():
            if process.poll() is not None:
                last = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise EmobiasError(f"The {log.stem} process stopped: {last} See {log}.")
        with suppress(httpx.TransportError):
            if ready():
                return
        time.sleep(0.5)
    raise EmobiasError(f"The servers didn't start within {seconds} seconds. See {', '.join(map(str, running))}.")


def choose_port(asked: int | None, usual: int, option: str, besides: int | None = None) -> int:
    if asked and _is_taken(asked):
        raise EmobiasError(f"Port {asked} is in use. Choose another with {option}.")
    return asked or next(port for port in count(usual) if port != besides and not _is_taken(port))


def _is_taken(port: int) -> bool:
    """macOS listens on port 5000 of every address, and still lets a second server bind that of one address."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return True
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _without_password(address: str) -> str:
    return str(httpx.URL(address).copy_with(userinfo=b"")).rstrip("/")
