"""Taking the recorded readers out of a workspace. It needs only their hashes, and each step can be repeated."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from emobias.core.errors import EmobiasError
from emobias.core.writing import replacing, write_whole
from emobias.files.erasing import Rewritten, without_options
from emobias.pipeline.erased import Erased
from emobias.pipeline.erasure.copies import Copies
from emobias.pipeline.erasure.dvc_cache import DvcCache
from emobias.pipeline.erasure.history import remove_experiments, rewrite_history, without_ids
from emobias.pipeline.hashes import forget_hashes, record_data
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params, read_document, write_document
from emobias.pipeline.single_files import scratch
from emobias.pipeline.workspace import Workspace

DERIVED = "work", "results", "models"


def finish_erasing(workspace: Workspace) -> list[str]:
    """The workspace is locked. Gives the model versions that were retired."""
    root, erased = workspace.root, Erased.read(workspace.root)
    if not (names := erased.unfinished):
        return []

    def is_erased(reader: str) -> bool:
        return any(erased.holds(name, reader) for name in names)

    document = read_document(root / "params.yaml")
    sources = [Path("data", name) for name in names]
    theirs = [*sources, *(Path(folder, name) for folder in DERIVED for name in names)]
    # First, so that no kill leaves a hash by which DVC would bring the old files back.
    forget_hashes(root, theirs)
    for copies in Copies.of(workspace, Params.parse(document)):
        if copies.name in names:
            _rewrite(copies, erased, document)
    record_data(root)
    cache = DvcCache(workspace)
    _delete_outputs(workspace, names, cache.derived_from(theirs))
    cache.purge(theirs, but=[YAML().load(root / "data.dvc")["outs"][0]["md5"]])
    remove_experiments(root)
    if (lock := root / "dvc.lock").exists():
        write_whole(lock, without_ids(lock.read_bytes(), is_erased).decode())
    workspace.commit()
    if not workspace.is_checkout:
        rewrite_history(root, is_erased)
    from emobias.registry.retirement import retire

    retired = retire(root, names)
    erased.model_copy(update={"unfinished": ()}).write(root)
    workspace.commit()
    return retired


def _rewrite(copies: Copies, erased: Erased, document: Any) -> None:
    is_erased, root = partial(erased.holds, copies.name), copies.workspace.root
    # All are read before any changes, since one may be needed to read another.
    found: list[tuple[Path, Rewritten, str | None]] = [(*one, None) for one in copies.scored_without(is_erased)]
    for copy in copies.files:
        with suppress(*[] if copy.current else [EmobiasError]):  # It is listed as out of reach.
            if rewritten := copies.without(is_erased, copy):
                found.append((copy.path, rewritten, copy.field if copy.current else None))
    for path, rewritten, field in found:
        with replacing(target := path.with_name(rewritten.name), derived_from=[path]) as partial_file:
            partial_file.write_bytes(rewritten.content)
        if field and copies.source:
            entry = document["corpora"][copies.name]
            entry.update(without_options(copies.source, rewritten.options))
            entry[field] = str(Path(entry[field]).with_name(rewritten.name))
            write_document(root / "params.yaml", document)
        if target != path:
            path.unlink()


def _delete_outputs(workspace: Workspace, names: Collection[str], derived: Collection[Path]) -> None:
    """A user's own stage keeps its outputs until it runs again. The topics' names stay, and hold no reader."""
    root = workspace.root
    naming = {Job(name, Params(), root).work("name_topics") for name in names}
    outputs = [path for name in names for path in root.glob(f"work/{name}/*") if path not in naming]
    outputs += [root / folder / name for folder in ("results", "models") for name in names]
    outputs += [root / path for path in derived if path.parts[0] == "transfers"]
    outputs += [root / "overview.html", root / "dvc_plots", scratch(workspace)]
    outputs += [
        path for folder in (root / "data", root / "scored", workspace.local) for path in folder.rglob("*.partial")
    ]
    for path in outputs:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for log in workspace.local.glob("*.log"):
        log.write_bytes(b"")
