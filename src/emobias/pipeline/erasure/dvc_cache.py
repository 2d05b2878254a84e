"""Taking a corpus out of DVC's cache, by the layout that its manual gives under "Internal Files".

`dvc gc` would also delete the earlier versions of other corpora and of the user's own files, and other projects' files
from a cache that they share.
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from emobias.pipeline.dvc import dvc
from emobias.pipeline.erasure.history import recorded_versions
from emobias.pipeline.hashes import overlap
from emobias.pipeline.workspace import Workspace

RECORDS = "*.dvc", "dvc.lock"
Stage = dict[str, Any]


@dataclass(frozen=True)
class DvcCache:
    """As it is when each property is first asked for."""

    workspace: Workspace

    @cached_property
    def folder(self) -> Path:
        return Path(self.workspace.root, dvc(self.workspace.root, "cache", "dir").strip()).resolve()

    @property
    def is_own(self) -> bool:
        return self.folder.is_relative_to(self.workspace.root)

    def versions_of(self, path: Path) -> set[Path]:
        """Every version of one file that the cache still has."""
        return {file for own, file in self._files if own == path and file.exists()}

    def derived_from(self, paths: Collection[Path]) -> set[Path]:
        """Those, and the outputs of every stage that ever depended on them, the user's own stages too."""
        found, stages = set(paths), [(_paths(one, "deps"), _paths(one, "outs")) for one in self._stages]
        while more := {out for deps, outs in stages if _any_overlap(deps, found) for out in outs} - found:
            found |= more
        return found

    def purge(self, paths: Collection[Path], but: Collection[str]) -> None:
        """Of every version of those paths and of what derives from them. `but` are hashes to keep."""
        derived = self.derived_from(paths)
        theirs = {file for path, file in self._files if any(map(path.is_relative_to, derived))}
        others = {file for path, file in self._files if not any(map(path.is_relative_to, derived))}
        kept = others | {file for one in but for _, file in self._expanded(Path(), one)}
        # A file that no record names is an earlier version of something, so it may be theirs.
        unnamed = self.folder.glob("files/md5/*/*") if self.is_own else ()
        # Listings go last, so that after a kill they still say what is left.
        for file in sorted({*theirs, *unnamed} - kept, key=lambda file: file.suffix == ".dir"):
            file.unlink(missing_ok=True)
        for file, stage in self._runs.items():
            if _any_overlap(_paths(stage, "outs"), derived):
                file.unlink(missing_ok=True)
        shutil.rmtree(self.workspace.root / ".dvc" / "tmp" / "exps", ignore_errors=True)

    @cached_property
    def _runs(self) -> dict[Path, Stage]:
        return {file: _parsed(file.read_bytes()) for file in self.folder.glob("runs/*/*/*")}

    @cached_property
    def _stages(self) -> list[Stage]:
        """Of every lock file and pointer, now or in git, and of the run cache. Paths start at the workspace's root."""
        root = self.workspace.root
        listed = self.workspace.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", *_patterns())
        present = {Path(name) for name in [*listed.split("\0"), "dvc.lock", "data.dvc"] if (root / name).is_file()}
        texts = [*((path, (root / path).read_bytes()) for path in present), *recorded_versions(root, _patterns())]
        stages = list(self._runs.values())
        for path, document in ((path, _parsed(text)) for path, text in texts):
            for stage in document.get("stages", {"": document}).values():
                stages.append(
                    {
                        side: [one | {"path": path.parent / one["path"]} for one in stage.get(side) or ()]
                        for side in ("deps", "outs")
                    }
                )
        return stages

    @cached_property
    def _files(self) -> set[tuple[Path, Path]]:
        """Each path with a file of the cache that holds one of its versions."""
        outputs = {(Path(one["path"]), one.get("md5")) for stage in self._stages for one in stage.get("outs") or ()}
        return {pair for path, md5 in outputs if md5 for pair in self._expanded(path, md5)}

    def _expanded(self, path: Path, md5: str) -> Iterator[tuple[Path, Path]]:
        yield path, (file := self.folder / "files" / "md5" / md5[:2] / md5[2:])
        if md5.endswith(".dir") and file.exists():
            for entry in json.loads(file.read_bytes()):
                yield from self._expanded(path / entry["relpath"], entry["md5"])


def _patterns() -> list[str]:
    return [f":(glob)**/{pattern}" for pattern in RECORDS]


def _parsed(text: bytes) -> Stage:
    with suppress(YAMLError):  # A killed run may have left half of one.
        return document if isinstance(document := YAML(typ="safe").load(text), dict) else {}
    return {}


def _paths(stage: Stage, side: str) -> list[Path]:
    return [Path(one["path"]) for one in stage.get(side) or ()]


def _any_overlap(some: Collection[Path], others: Collection[Path]) -> bool:
    return any(overlap(one, other) for one in some for other in others)
