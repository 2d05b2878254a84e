"""The files of a workspace that may hold a reader's own rows: its sources, their earlier versions, and scored files."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.corpus.tables import Corpus
from emobias.files.erasing import SIDE_FILES
from emobias.files.loading import FILE_FIELDS, load_corpus
from emobias.files.reader_tables import AnswerTable, ReaderTable, is_copy_of
from emobias.pipeline.data_folder import earlier_corpora
from emobias.pipeline.erased import Erased
from emobias.pipeline.params import Params
from emobias.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Copy:
    path: Path
    field: str | None
    """What it is or was to its corpus, as a key of Source. None for a file that no corpus ever named."""
    sources: tuple[Source, ...]
    """The ways in which it may have been read, the likeliest first. Their paths are absolute."""
    current: bool

    @property
    def has_readers(self) -> bool:
        return self.field in ("file", *SIDE_FILES)


@dataclass(frozen=True)
class Copies:
    """Of one corpus, which may have been removed since."""

    workspace: Workspace
    name: str
    source: Source | None
    earlier: list[Source]

    @classmethod
    def of(cls, workspace: Workspace, params: Params) -> list["Copies"]:
        earlier: dict[str, list[Source]] = {name: [] for name in params.corpora}
        for name, entry in (pair for corpora in earlier_corpora(workspace) for pair in corpora.items()):
            with suppress(ValidationError):
                if (source := Source(**entry or {})) not in earlier.setdefault(name, []):
                    earlier[name].append(source)
        return [cls(workspace, name, params.corpora.get(name), sources) for name, sources in earlier.items()]

    @property
    def is_own(self) -> bool:
        """And not the catalog's."""
        return any(source.file for source in self._sources)

    @cached_property
    def files(self) -> list[Copy]:
        data, local, found = self.workspace.root / "data" / self.name, self.workspace.local, []
        replaced = local / "replaced" / self.name
        for folder in (data, local / "unused" / self.name, replaced):
            for path in sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix != ".partial"):
                # An earlier version has its hash before its name.
                name = path.name.partition("-")[2] if folder == replaced else str(path.relative_to(folder))
                uses = [
                    (key, one) for one in self._sources for key in FILE_FIELDS if is_copy_of(getattr(one, key), name)
                ]
                key = uses[0][0] if uses else None
                current = folder == data and getattr(self.source, key or "", None) == name
                sources = tuple(self.anchored(one, {own: str(path)}) for own, one in uses if own == key)
                found.append(Copy(path, key, sources[:1] if current else sources, current))
        return found

    @cached_property
    def tables(self) -> dict[Path, ReaderTable]:
        """An earlier version that can't be read any more is left out."""
        found = {}
        for copy in (copy for copy in self.files if copy.has_readers):
            for source in copy.sources:
                try:
                    found[copy.path] = self._table(copy, source)
                    break
                except EmobiasError:
                    if copy.current:
                        raise
        return found | dict(self._scored())

    @cached_property
    def corpus(self) -> Corpus | None:
        """For the name of its column of readers, and their ids."""
        for source in self._sources:
            with suppress(EmobiasError, OSError):
                plain = self.anchored(source, dict.fromkeys(("vectors", "drop_readers")))
                return load_corpus(self.name, plain, self.workspace.root / "data" / self.name)[0]
        return None

    def anchored(self, source: Source, instead: Mapping[str, str | None]) -> Source:
        """With the absolute path of each file that is still there."""
        folders = self.workspace.root / "data" / self.name, self.workspace.local / "unused" / self.name
        paths = {
            key: next((str(one / name) for one in folders if (one / name).exists()), None)
            for key in FILE_FIELDS
            if (name := getattr(source, key))
        }
        return source.model_copy(update=paths | dict(instead))

    def _table(self, copy: Copy, source: Source) -> ReaderTable:
        if copy.field == "file":
            return AnswerTable.of(source, Erased.read(self.workspace.root).columns)
        if not self.corpus:
            raise EmobiasError(f"The main file of {self.name} can't be read. Mend that, and erase again.")
        return ReaderTable.beside(copy.path, self.corpus, source)

    def _scored(self) -> Iterator[tuple[Path, ReaderTable]]:
        for path in sorted(self.workspace.root.glob("scored/*.csv")):
            with suppress(EmobiasError):
                if self.corpus:
                    yield path, ReaderTable.beside(path, self.corpus, Source(), only_by_name=True)

    @property
    def _sources(self) -> list[Source]:
        return [*filter(None, [self.source]), *self.earlier]
