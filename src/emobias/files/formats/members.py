"""The files that a path stands for: itself, or those in a folder or an archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from importlib import import_module
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from emobias.core.errors import EmobiasError
from emobias.files import limits

COMPRESSED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
JSON, PARQUET, STATISTICS = {".json", ".jsonl", ".ndjson"}, {".parquet", ".pq"}, {".sav", ".zsav", ".dta"}
TABLES = {".csv", ".tsv", *WORKBOOKS, *JSON, *PARQUET, *STATISTICS}
NO_DATA = r"(?i)(^|/)(\.|~\$|__MACOSX|(readme|codebook|licen[cs]e)\.)|/$"
DAMAGE = zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, OSError


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    file: Path
    """Itself, or its archive."""

    @property
    def plain(self) -> PurePosixPath:
        """Its name once it is unpacked. Label Studio's storage names a JSON file by a number alone."""
        path = PurePosixPath(self.name)
        path = path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
        return path.with_suffix(path.suffix.lower() or ".json" * path.name.isdigit())

    def read(self, room: int) -> bytes:
        most = min(room, limits.WHOLE_FILE_BYTES if self.plain.suffix in {*WORKBOOKS, ".json"} else limits.FILE_BYTES)
        limits.refuse_above(most, self.size, "bytes", self.name)
        with _unpacking(self.name), self.open() as stream:
            if not (library := COMPRESSED.get(PurePosixPath(self.name).suffix.lower())):
                return stream.read()
            unpacked = import_module(library).open(stream)
            # A seek keeps nothing in memory.
            limits.refuse_above(most, unpacked.seek(most + 1), "bytes or more", self.name)
            unpacked.seek(0)
            return bytes(unpacked.read())


def container_of(path: Path) -> Path | None:
    """The file or folder that exists. A path may go on inside an archive, and end in a pattern: all.zip/MP/*.json."""
    found = next(part for part in (path, *path.parents) if part.exists())
    return found if found == path or found.suffix.lower() == ".zip" or (found.is_dir() and "*" in path.name) else None


def members(path: Path) -> list[Member]:
    """In the order that a person would count them, since the last of a repeated answer is kept."""
    if not (container := container_of(path)):
        raise EmobiasError(f"There is no file {path}.")
    if container.is_dir():
        workspaces = {marker.parent for marker in container.glob("*/**/.emobias")}
        files = (file for file in container.rglob("*") if file.is_file() and workspaces.isdisjoint(file.parents))
        found = [_on_disk(file, file.relative_to(container).as_posix()) for file in files]
    elif container.suffix.lower() == ".zip":
        with _unpacking(container.name):
            archive = zipfile.ZipFile(io.BytesIO(_on_disk(container, container.name).read(limits.FILE_BYTES)))
        found = [
            Member(one.filename, one.file_size, partial(archive.open, one), container) for one in archive.infolist()
        ]
    else:
        return [_on_disk(path, path.name)]
    inner = path.relative_to(container).as_posix()
    found = [one for one in found if inner == "." or fnmatchcase(one.name, inner) or one.name.startswith(f"{inner}/")]
    found = [one for one in found if not re.search(NO_DATA, one.name)]
    tables = [one for one in found if one.plain.suffix in TABLES] or [
        one for one in found if one.plain.suffix == ".txt"
    ]
    if not tables:
        raise EmobiasError(f"{path} holds no table. Its files must end in one of {', '.join(sorted(TABLES))}.")
    limits.refuse_above(limits.FILE_BYTES, sum(one.size for one in tables), "bytes", container.name)
    return sorted(tables, key=lambda one: re.sub(r"\d+", lambda number: number[0].zfill(20), one.name))


def _on_disk(file: Path, name: str) -> Member:
    return Member(name, file.stat().st_size, lambda: file.open("rb"), file)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged, encrypted, or not packed as its name says"
        raise EmobiasError(f"{name} can't be read: {cause}.") from None
