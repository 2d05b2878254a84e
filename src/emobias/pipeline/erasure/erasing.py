"""`emobias erase`: find the readers, record them, take them out, and rebuild."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.terminal import printable
from emobias.corpus import catalog
from emobias.corpus.ids import reader_key
from emobias.files.cells import identifier
from emobias.pipeline.erased import EVERYWHERE, Erased
from emobias.pipeline.erasure.copies import Copies
from emobias.pipeline.erasure.dvc_cache import DvcCache
from emobias.pipeline.erasure.remains import forget_flow_runs, out_of_reach
from emobias.pipeline.erasure.removal import finish_erasing
from emobias.pipeline.migration import upgrade
from emobias.pipeline.params import Params
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.reproduction import reproduce_here
from emobias.pipeline.workspace import Workspace


@dataclass(frozen=True, repr=False)
class Erasure:
    """It holds no id, so that it can go into a record of the request."""

    readers: int
    corpora: tuple[str, ...]
    """Those that had them. It is empty where they were erased before."""
    retired: tuple[str, ...]
    out_of_reach: tuple[str, ...]

    def __repr__(self) -> str:
        who = f"{self.readers} reader{'s' * (self.readers != 1)}"
        lines = [f"Erased {who} from {', '.join(self.corpora)}." if self.corpora else f"Already erased: {who}."]
        lists = {"Retired, with their files deleted:": self.retired, "Out of reach, so yours to do:": self.out_of_reach}
        lines += ["\n- ".join([title, *items]) for title, items in lists.items() if items]
        return printable("\n".join(lines))


def erase(workspace: str | Path, readers: str | int | Iterable[str | int], corpus: str | None = None) -> Erasure:
    """Removes these readers from all that the workspace holds, for good, and rebuilds what depended on them.

    `corpus` limits it to one corpus, for where the same id is someone else in another.
    """
    given = [readers] if isinstance(readers, str | int) else list(readers)
    ids = list({reader_key(one): one for one in filter(None, (identifier(str(one)) for one in given))}.values())
    if not ids:
        raise EmobiasError("Name the readers to erase, with --reader ID.")
    opened = Workspace.existing(Path(workspace))
    with opened.locked("an erasure"):
        upgrade(opened)
        close_to_outsiders(opened)
        names = _record(opened, ids, corpus)
        retired = finish_erasing(opened)
        params, erased = Params.read(opened.root), Erased.read(opened.root)
        corpora = [one for one in Copies.of(opened, params) if one.name in names or not names]
        corpora = [one for one in corpora if any(erased.holds(one.name, reader) for reader in ids)]
        left = (*forget_flow_runs(opened, ids), *out_of_reach(opened, corpora, ids))
        erasure = Erasure(len(ids), names, tuple(retired), left)
        try:
            note("Their data is gone. Rebuilding what depended on it.")
            reproduce_here(opened, params)
        except EmobiasError as error:
            raise type(error)(f"{erasure}\nWhat is left couldn't be rebuilt: {error}") from error
        finally:
            close_to_outsiders(opened)
            opened.commit()
    return erasure


def _record(workspace: Workspace, ids: Collection[str], only: str | None) -> tuple[str, ...]:
    """Gives the corpora to take them out of. Nothing is written unless every id is known."""
    corpora, cache = Copies.of(workspace, Params.read(workspace.root)), DvcCache(workspace)
    if only and only not in (names := [one.name for one in corpora]):
        raise EmobiasError(f"The workspace has no corpus '{only}'. It has: {', '.join(names)}.")
    held = {one.name: _held(one, cache, ids) for one in corpora if only in (None, one.name)}
    erased = Erased.read(workspace.root)
    unfinished = set(erased.unfinished)
    for place, reader in enumerate(ids, 1):
        having = {name for name in held if reader_key(reader) in held[name]}
        # The same id in a public corpus is someone else, if the user's own have it.
        own = having - set(catalog.names())
        if not having and erased.hash_of(reader) not in erased.hashes:
            which = "that id" if len(ids) == 1 else f"id number {place} of those given"
            raise EmobiasError(f"No reader in {only or 'this workspace'} has {which}, so nothing was erased.")
        erased = erased.with_readers([reader], [EVERYWHERE] if own and not only else having)
        unfinished |= own or having
    erased.model_copy(update={"unfinished": tuple(sorted(unfinished))}).write(workspace.root)
    return tuple(sorted(unfinished))


def _held(copies: Copies, cache: DvcCache, ids: Collection[str]) -> set[str]:
    """The keys of those ids that any version of the corpus has."""
    wanted, seen = set(map(reader_key, ids)), set[str]()

    def is_wanted(reader: str) -> bool:
        seen.update(found := wanted & {reader_key(reader)})
        return bool(found)

    for copy in copies.files:
        with suppress(*[] if copy.current else [EmobiasError]):
            copies.without(is_wanted, copy)
    list(copies.scored_without(is_wanted))
    table = Path("work", copies.name, "ingest", "readers.parquet")
    for file in filter(Path.exists, {copies.workspace.root / table, *cache.versions_of(table)}):
        seen |= wanted & set(map(reader_key, pl.read_parquet(file, glob=False)["reader"]))
    return seen
