"""The files of a workspace that may hold a reader's own rows: its sources, their earlier versions, and scored files."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.files.erasing import ABOUT_READERS, IsErased, Rewritten, answers_without, is_copy_of, table_without
from emobias.files.loading import FILE_FIELDS, load_corpus
from emobias.pipeline.data_folder import earlier_corpora
from emobias.pipeline.params import Params
from emobias.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Copy:
    path: Path
    field: str | None
    """What it is or was to its corpus, as a key of Source. None for a file that no corpus ever named."""
    sources: tuple[Source, ...]
    """The ways in which it may have been read, the likeliest first. Their paths are absolute."""
    current: bool = False


@dataclass(frozen=True)
class Copies:
    """Of one corpus, which may have been removed since."""

    workspace: Workspace
    name: str
    source: Source | None
    earlier: list[Source] = field(default_factory=list)

    @classmethod
    def of(cls, workspace: Workspace, params: Params) -> list["Copies"]:
        earlier: dict[str, list[Source]] = {name: [] for name in params.corpora}
        for name, entry in (pair for corpora in earlier_corpora(workspace) for pair in corpora.items()):
            with suppress(ValidationError):
                if (source := Source(**entry or {})) not in earlier.setdefault(name, []):
                    earlier[name].append(source)
        return [cls(workspace, name, params.corpora.get(name), sources) for name, sources in earlier.items()]

    @cached_property
    def files(self) -> list[Copy]:
        data, local = self.workspace.root / "data" / self.name, self.workspace.local
        found = []
        for folder in (data, local / "unused" / self.name, local / "replaced" / self.name):
            for path in sorted(path for path in folder.rglob("*") if path.is_file()):
                # An earlier version has its hash before its name.
                name = (
                    path.name.partition("-")[2] if "replaced" in folder.parts[-2:-1] else str(path.relative_to(folder))
                )
                uses = [
                    (key, one) for one in self._sources for key in FILE_FIELDS if is_copy_of(getattr(one, key), name)
                ]
                key = uses[0][0] if uses else None
                current = folder == data and bool(key) and getattr(self.source, key or "", None) == name
                sources = tuple(self._anchored(one, {own: str(path)}) for own, one in uses if own == key)
                found.append(Copy(path, key, sources[:1] if current else sources, current))
        return found

    @cached_property
    def corpus(self) -> Corpus | None:
        """For the name of its column of readers, and their ids."""
        for source in self._sources:
            with suppress(EmobiasError, OSError):
                plain = self._anchored(source, dict.fromkeys(("readers_file", "vectors", "drop_readers")))
                plain = plain.model_copy(update={"demographics": ()})
                return load_corpus(self.name, plain, self.workspace.root / "data" / self.name)[0]
        return None

    def without(self, is_erased: IsErased, copy: Copy) -> Rewritten | None:
        """It raises for a file that can't be read in any of its ways."""
        faults: list[Exception] = []
        for source in copy.sources if copy.field in ABOUT_READERS else ():
            try:
                if copy.field == "file":
                    return answers_without(is_erased, source, Path())
                if self.corpus:
                    return table_without(is_erased, copy.path, self.corpus, source)
                raise EmobiasError(f"The main file of {self.name} can't be read.")
            except EmobiasError as error:
                faults.append(error)
        if faults:
            raise faults[0]
        return None

    def scored_without(self, is_erased: IsErased) -> Iterator[tuple[Path, Rewritten]]:
        for path in sorted(self.workspace.root.glob("scored/*.csv")) if self.corpus else ():
            with suppress(EmobiasError):
                if self.corpus and (rewritten := table_without(is_erased, path, self.corpus, Source())):
                    yield path, rewritten

    @property
    def _sources(self) -> list[Source]:
        return [*filter(None, [self.source]), *self.earlier]

    def _anchored(self, source: Source, instead: Mapping[str, Any]) -> Source:
        folders = self.workspace.root / "data" / self.name, self.workspace.local / "unused" / self.name
        named = {key: name for key in FILE_FIELDS if (name := getattr(source, key))}
        paths = {
            key: next((one / name for one in folders if (one / name).exists()), None) for key, name in named.items()
        }
        return source.model_copy(update={key: path and str(path) for key, path in paths.items()} | dict(instead))
