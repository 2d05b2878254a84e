"""git, through its command line."""

import subprocess
from pathlib import Path

from emobias.core.errors import EmobiasError


def git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    done = subprocess.run(["git", *arguments], cwd=root, input=given, capture_output=True, check=False)
    if done.returncode:
        raise EmobiasError(f"git failed in {root}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
