"""`emobias up`: Prefect, MLflow and the deployments for one workspace, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from emobias.core.errors import EmobiasError
from emobias.core.permissions import private_file
from emobias.core.processes import process_group
from emobias.flows.environment import MLFLOW_UI, WORKSPACE
from emobias.pipeline.workspace import Workspace
from emobias.registry.tracking import connect

HOST = "127.0.0.1"
START_SECONDS = 240


def run_servers(workspace: Workspace, prefect_port: int, mlflow_port: int, cron: str | None) -> None:
    """Until SIGINT or SIGTERM, or until one of them stops."""
    remote = os.environ.get("MLFLOW_TRACKING_URI", "")
    remote = remote if remote.startswith("http") else ""
    for port, option in ((prefect_port, "--prefect-port"), *([] if remote else [(mlflow_port, "--mlflow-port")])):
        _refuse_taken(port, option)
    prefect, mlflow = f"http://{HOST}:{prefect_port}", _without_password(remote) or f"http://{HOST}:{mlflow_port}"
    environment = os.environ | {
        WORKSPACE: str(workspace.root),
        MLFLOW_UI: mlflow,
        "PREFECT_HOME": str(workspace.local / "prefect"),
        "PREFECT_API_URL": f"{prefect}/api",
        # Prefect's default lets any web page that the user opens start a run.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": prefect,
        "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        running: dict[Path, subprocess.Popen[bytes]] = {}

        def start(name: str, *arguments: str) -> None:
            log = private_file(workspace.local / f"{name}.log")
            command = sys.executable, "-P", "-m", *arguments
            running[log] = stack.enter_context(process_group(command, log, env=environment, cwd=workspace.local))

        # A run's logs may be about a private file that it scored.
        (workspace.local / "prefect").mkdir(mode=0o700, parents=True, exist_ok=True)
        start("prefect", "prefect", "server", "start", "--host", HOST, "--port", str(prefect_port))
        if not remote:
            with connect(workspace.root) as client:
                store = client.tracking_uri
            address = "--host", HOST, "--port", str(mlflow_port)
            start("mlflow", "mlflow", "server", "--backend-store-uri", store, "--workers", "1", *address)
        _wait(running, lambda: httpx.get(f"{prefect}/api/health").is_success)
        start("deployments", "emobias.flows.deployments", *filter(None, [cron]))
        _wait(running, lambda: httpx.get(f"{prefect}/api/deployments/name/batch-scoring/emobias").is_success)
        _wait(running, lambda: bool(remote) or httpx.get(f"{mlflow}/health").is_success)
        print(f"Prefect: {prefect}\nMLflow:  {mlflow}\nCtrl-C stops them.", flush=True)
        _wait(running, lambda: False, float("inf"))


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


def _refuse_taken(port: int, option: str) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise EmobiasError(f"Port {port} is in use. Choose another with {option}.") from error


def _without_password(address: str) -> str:
    return str(httpx.URL(address).copy_with(userinfo=b"")).rstrip("/")
