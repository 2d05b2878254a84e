"""DVC, through its command line."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from emobias.core.errors import EmobiasError, TransientError

DVC = sys.executable, "-P", "-m", "dvc"
LINES_SHOWN = 5


def dvc(root: Path, *arguments: str) -> str:
    done = subprocess.run([*DVC, *arguments], cwd=root, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise failure(done.returncode, done.stderr.splitlines())
    return done.stdout


def failure(status: int, lines: Sequence[str]) -> EmobiasError:
    said = "\n".join([line for line in lines if line.strip()][-LINES_SHOWN:])
    return TransientError("DVC was killed.") if status < 0 else EmobiasError(f"DVC stopped:\n{said}")
