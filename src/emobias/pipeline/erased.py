"""What a workspace keeps of erased readers, so that they stay out: a salted hash of each id, and not the id."""

import hmac
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from pydantic import Field

from emobias.core.settings import Settings
from emobias.core.writing import write_whole
from emobias.corpus.ids import reader_key

RECORD = ".emobias/erased.json"
EVERYWHERE = "*"
"""Every corpus of the user's own, those to come too."""
SHORTEST_TELLING_NUMBER = 5


def is_telling(reader: str) -> bool:
    """A small number is someone else in each study, and is found in any table."""
    return not reader.isdigit() or len(reader) >= SHORTEST_TELLING_NUMBER


class Erased(Settings):
    salt: str = Field(default_factory=secrets.token_hex)
    hashes: dict[str, tuple[str, ...]] = {}
    """The corpora that each is erased from."""
    columns: tuple[str, ...] = ()
    """The headers that readers' ids had, for a run whose options no longer read them."""
    unfinished: tuple[str, ...] = ()
    """The corpora whose files may still hold them."""

    @classmethod
    def read(cls, root: Path) -> Self:
        return cls.model_validate_json((root / RECORD).read_bytes()) if (root / RECORD).exists() else cls()

    def write(self, root: Path) -> None:
        write_whole(root / RECORD, self.model_dump_json(indent=1) + "\n")

    def hash_of(self, reader: str) -> str:
        return hmac.digest(self.salt.encode(), reader_key(reader).encode(errors="surrogatepass"), "sha256").hex()

    def test_for(self, corpus: str, is_own: bool = True) -> Callable[[str], bool]:
        """Whether an id is erased from a corpus. The same id in one of the catalog is someone else."""
        scope = {corpus, EVERYWHERE} if is_own else {corpus}
        hashes = {key for key, corpora in self.hashes.items() if scope.intersection(corpora)}
        return lambda reader: bool(hashes) and self.hash_of(reader) in hashes

    def with_reader(self, reader: str, corpora: Iterable[str]) -> Self:
        scope = tuple(sorted({*self.hashes.get(self.hash_of(reader), ()), *corpora}))
        return self.model_copy(update={"hashes": self.hashes | {self.hash_of(reader): scope}})
