"""Work that is too costly to repeat: vectors, translations and finished trainings, each under a hash of its input."""

import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.permissions import private_file
from emobias.core.progress import note

MEMORY_ENTRIES = 20_000


def cache_folder() -> Path:
    """Shared by all of a user's workspaces, and outside any stage's outputs, which DVC deletes before a run."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EMOBIAS_CACHE") or user_cache_path("emobias")).absolute()


class Cache:
    """SQLite makes each write whole or absent, whenever the process is killed.

    Where the folder is read-only, what it holds is still used, and new entries are kept in memory.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.path, self._lock = folder and folder / "cache.sqlite", threading.Lock()
        self.read_only = self.path is not None and not _made_writable(self.path)
        self._in_memory = self.path is None or self.read_only
        self._databases = [_connect(":memory:" if self._in_memory else str(self.path))]
        with self._transaction() as database:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)")
            if self.path and self.read_only and os.access(self.path, os.R_OK) and self.path.stat().st_size:
                self._databases.append(_connect(f"{self.path.absolute().as_uri()}?mode=ro"))

    def get(self, scope: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and intact. A damaged one counts as missing, and so is computed again."""
        found = {}
        with self._transaction():
            for key, database in product(keys, self._databases):
                query = "SELECT value, checksum FROM entries WHERE key = ?"
                entry = database.execute(query, (_hash(scope, key),)).fetchone()
                if entry and zlib.crc32(entry[0]) == entry[1]:
                    found[key] = entry[0]
        return found

    def put(self, scope: str, entries: Mapping[str, bytes]) -> None:
        rows = [(_hash(scope, key), value, zlib.crc32(value)) for key, value in entries.items()]
        if self.read_only:
            _say_read_only(self.path)
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            if self._in_memory:  # A server must not grow without bound.
                oldest = "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?"
                database.execute(oldest, (MEMORY_ENTRIES,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._databases[0] as database:
                yield database
        except sqlite3.Error as error:
            raise EmobiasError(f"Can't use the cache {self.path}: {error}. Delete it; it will be rebuilt.") from error


def _made_writable(path: Path) -> bool:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        private_file(path)  # It mixes all of a user's corpora, and the folder may be one that the user made.
    return os.access(path, os.R_OK | os.W_OK) and os.access(path.parent, os.W_OK)  # SQLite's journal goes beside it.


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(address, timeout=600, check_same_thread=False, uri=address.startswith("file:"))


@cache
def _say_read_only(path: Path) -> None:
    note(f"Can't write to the cache {path}, so this work isn't kept. EMOBIAS_CACHE names another folder.")


def _hash(scope: str, key: str) -> bytes:
    return hashlib.sha256(f"{scope}\0{key}".encode(errors="surrogatepass")).digest()
