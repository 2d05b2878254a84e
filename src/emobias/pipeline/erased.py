"""What a workspace keeps of erased readers, so that they stay out: a salted hash of each id, and not the id."""

import hmac
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import Field

from emobias.core.settings import Settings
from emobias.core.writing import write_whole
from emobias.corpus import catalog
from emobias.corpus.ids import reader_key

RECORD = ".emobias/erased.json"
EVERYWHERE = "*"
"""Every corpus that isn't the catalog's, those to come too."""


class Erased(Settings):
    salt: str = Field(default_factory=secrets.token_hex)
    hashes: dict[str, tuple[str, ...]] = {}
    """The corpora that each is erased from."""
    unfinished: tuple[str, ...] = ()
    """The corpora whose files may still hold them."""

    @classmethod
    def read(cls, root: Path) -> Self:
        return cls.model_validate_json((root / RECORD).read_bytes()) if (root / RECORD).exists() else cls()

    def write(self, root: Path) -> None:
        write_whole(root / RECORD, self.model_dump_json(indent=1) + "\n")

    def hash_of(self, reader: str) -> str:
        return hmac.digest(self.salt.encode(), reader_key(reader).encode(errors="surrogatepass"), "sha256").hex()

    def holds(self, corpus: str, reader: str) -> bool:
        scope = self.hashes.get(self.hash_of(reader), ())
        return corpus in scope or (EVERYWHERE in scope and corpus not in catalog.names())

    def with_readers(self, readers: Iterable[str], corpora: Iterable[str]) -> Self:
        added = {key: tuple(sorted({*self.hashes.get(key, ()), *corpora})) for key in map(self.hash_of, readers)}
        return self.model_copy(update={"hashes": self.hashes | added})
