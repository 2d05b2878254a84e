"""`emobias erase`: find the readers, record them, take them out, and rebuild."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.terminal import printable
from emobias.corpus.ids import reader_key
from emobias.files.cells import identifier
from emobias.files.reader_tables import AnswerTable
from emobias.pipeline.erased import EVERYWHERE, Erased, is_telling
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
    changed: tuple[str, ...]
    retired: tuple[str, ...]
    out_of_reach: tuple[str, ...]

    def __repr__(self) -> str:
        who = f"{self.readers} reader{'s' * (self.readers != 1)}"
        lines = [f"Erased {who} from {', '.join(self.corpora)}." if self.corpora else f"Already erased: {who}."]
        lines += self.changed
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
        cache = DvcCache(opened)
        names = _record(opened, cache, ids, corpus)
        changed, retired = finish_erasing(opened)
        params = Params.read(opened.root)
        corpora = [
            one for one in Copies.of(opened, params) if (one.name in names if names else corpus in (None, one.name))
        ]
        left = (*forget_flow_runs(opened, ids), *out_of_reach(opened, cache, corpora, ids))
        erasure = Erasure(len(ids), names, tuple(changed), tuple(retired), left)
        try:
            note("Their data is gone. Rebuilding what depended on it.")
            if params.corpora:
                reproduce_here(opened, params)
        except EmobiasError as error:
            raise type(error)(f"{erasure}\nWhat is left couldn't be rebuilt: {error}") from error
        finally:
            close_to_outsiders(opened)
            opened.commit()
    return erasure


def _record(workspace: Workspace, cache: DvcCache, ids: Collection[str], only: str | None) -> tuple[str, ...]:
    """Gives the corpora to take them out of. Nothing is written unless every id is known, and can be taken out."""
    corpora = Copies.of(workspace, Params.read(workspace.root))
    if only and only not in (names := [one.name for one in corpora]):
        raise EmobiasError(f"The workspace has no corpus '{only}'. It has: {', '.join(names)}.")
    corpora, erased = [one for one in corpora if only in (None, one.name)], Erased.read(workspace.root)
    known, affected = {one.name: _identities(one, cache) for one in corpora}, set(erased.unfinished)
    for place, reader in enumerate(ids, 1):
        which = "that id" if len(ids) == 1 else f"id number {place} of those given"
        having = [one for one in corpora if reader_key(reader) in known[one.name]]
        having = [one for one in having if one.is_own] or having
        if not having and not any(erased.test_for(one.name, one.is_own)(reader) for one in corpora):
            raise EmobiasError(f"No reader in {only or 'this workspace'} has {which}, so nothing was erased.")
        if having[1:] and not is_telling(reader):
            raise EmobiasError(
                f"{' and '.join(one.name for one in having)} each have a reader with {which}, who may be different "
                "people, so nothing was erased. Erase from each with --corpus NAME."
            )
        for one in having:
            identity = known[one.name][reader_key(reader)]
            wide = one.is_own and not only and is_telling(identity)
            erased = erased.with_reader(identity, [EVERYWHERE if wide else one.name])
            affected.add(one.name)
    tables = [(one, table) for one in corpora if one.name in affected for table in one.tables.values()]
    for one, table in tables:
        table.without(erased.test_for(one.name, one.is_own))
    columns = {*erased.columns, *(table.column for _, table in tables if isinstance(table, AnswerTable))}
    update = {"unfinished": tuple(sorted(affected)), "columns": tuple(sorted(filter(None, columns)))}
    erased.model_copy(update=update).write(workspace.root)
    return update["unfinished"]


def _identities(copies: Copies, cache: DvcCache) -> dict[str, str]:
    """By the key of each id that any version of the corpus has."""
    current = (copies.tables[copy.path] for copy in copies.files if copy.current and copy.field == "file")
    if numbered := next((one for one in current if "anonymous" in one.read.places.columns), None):
        return numbered.identities
    stored = Path("work", copies.name, "ingest", "readers.parquet")
    files = filter(Path.exists, {copies.workspace.root / stored, *cache.versions_of(stored)})
    ids = {one for file in files for one in pl.read_parquet(file, glob=False)["reader"]}
    return {reader_key(one): one for one in ids.union(*(table.identities for table in copies.tables.values()))}
