"""The hashes that a model's files had when it was saved. They show damage and mix-ups, and are no signature."""

import hashlib
import json
from fnmatch import fnmatch
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.stored import format_of

STATE = Path("artifacts", "state")
CHECKSUMS = "checksums.json"
# Not MLflow's own files, which it rewrites when a model is logged or its requirements are updated.
COVERED = (f"{STATE}/[!.]*.json", f"{STATE}/[!.]*.safetensors", "code/**/[!.]*.py", "pyfunc.py", "README.md")


def write_checksums(folder: Path) -> None:
    (folder / CHECKSUMS).write_text(json.dumps(_checksums(folder, "*"), indent=1) + "\n", encoding="utf-8")


def verify(folder: Path, only: str = "*") -> None:
    """`only` is a pattern for the files that are about to be read."""
    formats = [format_of(file) for file in folder.glob(COVERED[0])]
    if not (folder / CHECKSUMS).exists() and set(formats) <= {1, None}:
        return  # Format 1 has no hashes, and a file that can't be parsed is reported when it is read.
    try:
        stored = dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise _damaged(folder, f"{CHECKSUMS} is missing or can't be read") from None
    found = _checksums(folder, only)
    for name in sorted(stored.keys() | found.keys()):
        if fnmatch(name, only) and stored.get(name) != found.get(name):
            raise _damaged(folder, f"{name} {'is not the file that was saved' if name in found else 'is missing'}")


def _checksums(folder: Path, only: str) -> dict[str, str]:
    checksums = {}
    for path in sorted(path for pattern in COVERED for path in folder.glob(pattern)):
        if fnmatch(name := path.relative_to(folder).as_posix(), only):
            with path.open("rb") as file:
                checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _damaged(folder: Path, fault: str) -> EmobiasError:
    return EmobiasError(f"The model {folder} is damaged: {fault}. Copy the model again, or run the pipeline again.")
