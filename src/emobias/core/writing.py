"""Writing a file so that it is old or new and never half of each, whenever the process is killed."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.permissions import umask_for


@contextmanager
def replacing(path: Path, derived_from: Iterable[Path] = ()) -> Iterator[Path]:
    """What the block writes to the path that it is given then takes the place of `path`.

    It keeps the old file's permissions, and is at no time open to anyone who can't read all of `derived_from`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial, umask = path.with_name(f"{path.name}.partial"), umask_for(derived_from, path.parent)
    if partial.is_file():  # A killed run left it, with permissions of its own.
        partial.unlink()
    partial.touch(0o600 if path.exists() else 0o666 & ~umask)
    yield partial
    if path.exists():
        if partial.stat().st_gid != path.stat().st_gid:
            with suppress(PermissionError):
                os.chown(partial, -1, path.stat().st_gid)
        # Where the group couldn't be kept, the old permissions would be for other people.
        if partial.stat().st_gid != path.stat().st_gid:
            umask |= umask_for([path], path.parent)
        partial.chmod(stat.S_IMODE(path.stat().st_mode) & ~umask)
    partial.replace(path)


def write_whole(path: Path, text: str, derived_from: Iterable[Path] = ()) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        with replacing(path, derived_from) as partial:
            partial.write_text(text, encoding="utf-8")


def claim(folder: Path, marker: str) -> Path:
    """A folder to save into. `marker` is a file that shows an earlier save of the same kind, which may be replaced."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / marker).exists():
        raise EmobiasError(f"{folder} holds other files. Save to a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
