"""The processes that emobias starts."""

import atexit
import gc
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def process_group(
    command: Sequence[str], log: Path, stop_seconds: float = 20, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends with the block, and its workers and stages with it."""
    with log.open("wb") as stream:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired, KeyboardInterrupt):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(stop_seconds)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def collect_seldom() -> None:
    """For a process of our own. Searching the libraries' modules for cycles costs seconds, on import and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
