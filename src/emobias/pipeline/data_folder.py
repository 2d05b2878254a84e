"""What data/ holds, and so what `dvc push` sends: the files that params.yaml names, and the user's own.

A copy may be the last one, so none is deleted. It moves to .emobias/local, which stays on this machine.
"""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.writing import replacing
from emobias.corpus import catalog, demo
from emobias.files.loading import FILE_FIELDS
from emobias.pipeline.hashes import forget_hashes, record_data
from emobias.pipeline.params import Params
from emobias.pipeline.workspace import Workspace

# The output of the stage `prepare`.
PREPARED = Path("work", ".code")


def same_bytes(file: Path, copy: Path) -> bool:
    return copy.exists() and filecmp.cmp(file, copy, shallow=False)


def update_data(workspace: Workspace, params: Params, copies: Mapping[Path, Path]) -> None:
    """`copies` has the user's file for each path in data/. Old hashes go first, so that no kill leaves one to push."""
    data, moves = workspace.root / "data", _moves(workspace, params)
    copies = {path: file for path, file in copies.items() if file.resolve() != (data / path).resolve()}
    changed = {path for path, file in copies.items() if not same_bytes(file, data / path)} | moves.keys()
    if changed:
        forget_hashes(workspace.root, {Path("data", path.parts[0]) for path in changed})
        # After a kill, `dvc repro` then finishes the moves.
        shutil.rmtree(workspace.root / PREPARED, ignore_errors=True)
    _move(workspace, moves)
    for path, file in copies.items():
        with replacing(data / path, derived_from=[file]) as partial:
            shutil.copyfile(file, partial)
            _keep_if_other(workspace, path, data / path, partial)
    if changed:
        record_data(workspace.root)  # Without a hash, `dvc checkout` would empty the folder.


def prune_data(workspace: Workspace, params: Params) -> None:
    """For a running `dvc repro`, which renews the stages' hashes itself but may already have hashed data/."""
    if moves := _moves(workspace, params):
        _move(workspace, moves)
        record_data(workspace.root)


def _moves(workspace: Workspace, params: Params) -> dict[Path, tuple[Path, Path]]:
    """From where to where: out for a file that is no longer named, and back for one that is named again."""
    data, unused = workspace.root / "data", workspace.local / "unused"
    named = _named(params.model_dump()["corpora"])
    back = {path for path in named if (unused / path).is_file() and not (data / path).exists()}
    if out := {path.relative_to(data) for path in data.rglob("*") if path.is_file()} - named:
        # A file that no corpus ever named is the user's own.
        out &= {path for earlier in earlier_corpora(workspace) for path in _named(earlier)}
    return {path: (unused / path, data / path) for path in back} | {path: (data / path, unused / path) for path in out}


def _move(workspace: Workspace, moves: Mapping[Path, tuple[Path, Path]]) -> None:
    for path, (source, target) in sorted(moves.items()):
        _keep_if_other(workspace, path, target, source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
        if target.is_relative_to(workspace.local):
            note(f"No corpus uses data/{path} any more. It is now {target}.")


def _keep_if_other(workspace: Workspace, path: Path, old: Path, new: Path) -> None:
    """`old` is about to be overwritten with `new`."""
    if old.exists() and not same_bytes(old, new):
        with old.open("rb") as stream:
            version = hashlib.file_digest(stream, "sha256").hexdigest()[:12]
        kept = workspace.local / "replaced" / path.with_name(f"{version}-{path.name}")
        with replacing(kept, derived_from=[old]) as partial:
            shutil.copyfile(old, partial)
        note(f"The version of {path.name} before this one is now {kept}.")


def _named(corpora: Mapping[str, Any]) -> set[Path]:
    """The paths in data/ that a `corpora` section names."""
    return {Path(os.path.normpath(Path(name, file))) for name in corpora for file in _files_of(name, corpora[name])}


def _files_of(name: str, entry: Mapping[str, Any] | None) -> Iterable[str]:
    own = list(filter(None, map((entry or {}).get, FILE_FIELDS)))
    if entry and entry.get("file"):
        return own
    if name == catalog.DEMO:
        return [*own, str(demo.SOURCE.file)]
    return [*own, *(catalog.entries()[name].files if name in catalog.entries() else ())]


def earlier_corpora(workspace: Workspace) -> Iterator[Mapping[str, Any]]:
    """Each run commits params.yaml, except in the checkout. dvc.lock has what a plain `dvc repro` last saw."""
    yaml, lock = YAML(typ="safe"), workspace.root / "dvc.lock"
    for stage in (yaml.load(lock) or {}).get("stages", {}).values() if lock.exists() else ():
        yield stage.get("params", {}).get("params.yaml", {}).get("corpora", {})
    commits: Collection[str] = ()
    with suppress(EmobiasError):  # There is no commit yet.
        commits = workspace.git("log", "--format=%H", "--diff-filter=AM", "--", "params.yaml").split()
    for commit in commits:
        with suppress(YAMLError):
            yield (yaml.load(workspace.git("show", f"{commit}:./params.yaml")) or {}).get("corpora") or {}
    for key, original in workspace.originals().items():
        name, _, field = key.partition("/")
        yield {name: {"file": original.name, field: original.name}}
