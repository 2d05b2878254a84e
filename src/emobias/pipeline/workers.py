"""A process that runs one stage after another, so that the libraries and the encoders are loaded once."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from typing import Any

from emobias.core.errors import EmobiasError, TransientError, users_fault
from emobias.core.processes import collect_seldom
from emobias.core.progress import Log, note
from emobias.pipeline.execution import Order, run_stage

# What follows this on a line is an outcome, and any other line is a stage's own.
OUTCOME = "\0outcome "
FAULTS = {kind.__name__: kind for kind in (EmobiasError, TransientError)}


class Worker:
    """It starts with the first thing that it is given, and again after it was killed."""

    def __init__(self, log: Log | None = None) -> None:
        """Without `log`, stages write to this process's standard error, where they can show their progress."""
        self._log = log
        self._process: Any = None

    def preload(self, *modules: str) -> None:
        """Imports while another worker is busy."""
        self._send({"modules": modules})

    def run(self, order: Order) -> None:
        process = self._send(asdict(order))
        for line in process.stdout:
            said, ended, outcome = line.rstrip("\n").partition(OUTCOME)
            if said:
                (self._log or note)(said)
            if ended and (fault := json.loads(outcome)):
                raise FAULTS[fault["kind"]](fault["message"])
            if ended:
                return
        killed = process.wait() < 0
        raise (TransientError if killed else EmobiasError)(f"The stage {order} {'was killed' if killed else 'failed'}.")

    def close(self) -> None:
        if self._process:
            with self._process, suppress(BrokenPipeError):
                self._process.terminate()

    def _send(self, message: dict[str, Any]) -> Any:
        if self._process is None or self._process.poll() is not None:
            pipes: dict[str, Any] = {
                "stdin": subprocess.PIPE,
                "stdout": subprocess.PIPE,
                "stderr": self._log and subprocess.STDOUT,
            }
            command = sys.executable, "-P", "-m", __name__
            self._process = subprocess.Popen(command, encoding="utf-8", errors="replace", bufsize=1, **pipes)
        print(json.dumps(message), file=self._process.stdin)
        return self._process


def _serve() -> None:
    for message in map(json.loads, sys.stdin):
        if "modules" in message:
            for module in message["modules"]:
                import_module(module)
            continue
        outcome = None
        try:
            run_stage(Order(**message))
        except Exception as error:
            if not (fault := users_fault(error)):
                raise
            outcome = {
                "kind": "TransientError" if isinstance(fault, TransientError) else "EmobiasError",
                "message": str(fault),
            }
        print(OUTCOME + json.dumps(outcome), flush=True)


if __name__ == "__main__":
    collect_seldom()
    # As an ordinary exit, so that Ray and the other workers that a stage has started end too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt):
        _serve()
