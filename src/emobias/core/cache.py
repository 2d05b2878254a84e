"""Work that is too costly to repeat: vectors, translations and finished trainings, each under a hash of its input."""

import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.core.permissions import private_file

MEMORY_ENTRIES = 20_000


def cache_folder() -> Path:
    """Shared by all of a user's workspaces, and outside any stage's outputs, which DVC deletes before a run."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EMOBIAS_CACHE") or user_cache_path("emobias")).absolute()


class Cache:
    """SQLite makes each write whole or absent, whenever the process is killed."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path: Path | None = None
        if folder:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            # It mixes all of a user's corpora, and the folder may be one that the user made.
            self.path = private_file(folder / "cache.sqlite")
        self._lock = threading.Lock()
        self._database = sqlite3.connect(self.path or ":memory:", timeout=600, check_same_thread=False)
        with self._transaction() as database:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)")

    def get(self, scope: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and intact. A damaged one counts as missing, and so is computed again."""
        found = {}
        with self._transaction() as database:
            for key in keys:
                query = "SELECT value, checksum FROM entries WHERE key = ?"
                entry = database.execute(query, (_hash(scope, key),)).fetchone()
                if entry and zlib.crc32(entry[0]) == entry[1]:
                    found[key] = entry[0]
        return found

    def put(self, scope: str, entries: Mapping[str, bytes]) -> None:
        rows = [(_hash(scope, key), value, zlib.crc32(value)) for key, value in entries.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            if self.path is None:  # A server must not grow without bound.
                oldest = "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?"
                database.execute(oldest, (MEMORY_ENTRIES,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise EmobiasError(f"Can't use the cache {self.path}: {error}. Delete it; it will be rebuilt.") from error


def _hash(scope: str, key: str) -> bytes:
    return hashlib.sha256(f"{scope}\0{key}".encode(errors="surrogatepass")).digest()
