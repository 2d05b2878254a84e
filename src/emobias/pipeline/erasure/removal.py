"""Taking the recorded readers out of a workspace. It needs only their hashes, and each step can be repeated."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from emobias.core.progress import warn
from emobias.core.writing import replacing, write_whole
from emobias.files.erasing import files_without
from emobias.files.reader_tables import Rewritten
from emobias.pipeline.erased import Erased
from emobias.pipeline.erasure.copies import Copies
from emobias.pipeline.erasure.dvc_cache import DvcCache
from emobias.pipeline.erasure.history import remove_experiments, rewrite_history, without_ids
from emobias.pipeline.hashes import forget_hashes, record_data
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params, read_document, write_document
from emobias.pipeline.plan import update_plan
from emobias.pipeline.single_files import scratch
from emobias.pipeline.workspace import Workspace

DERIVED = "work", "results", "models"


def finish_stopped_erasure(workspace: Workspace) -> None:
    if Erased.read(workspace.root).unfinished:
        finish_erasing(workspace)
        warn("An erasure had been stopped, and is now done. `emobias erase` again lists what it can't reach.")


def finish_erasing(workspace: Workspace) -> tuple[list[str], list[str]]:
    """The workspace is locked. Gives the files that changed their form, and the model versions that were retired."""
    root, erased = workspace.root, Erased.read(workspace.root)
    if not (names := erased.unfinished):
        return [], []
    document = read_document(root / "params.yaml")
    sources = [Path("data", name) for name in names]
    theirs = [*sources, *(Path(folder, name) for folder in DERIVED for name in names)]
    # First, so that no kill leaves a hash by which DVC would bring the old files back.
    forget_hashes(root, theirs)
    corpora = [one for one in Copies.of(workspace, Params.parse(document)) if one.name in names]
    changed = [said for copies in corpora for said in _rewrite(copies, erased, document)]
    update_plan(root, document["corpora"])
    record_data(root)
    cache = DvcCache(workspace)
    _delete_outputs(workspace, names, cache.derived_from(theirs))
    cache.purge(theirs, but=[YAML().load(root / "data.dvc")["outs"][0]["md5"]])
    remove_experiments(root)
    if (lock := root / "dvc.lock").exists():
        write_whole(lock, without_ids(lock.read_bytes(), erased).decode())
    workspace.commit()
    if not workspace.is_checkout:
        rewrite_history(root, erased)
    from emobias.registry.retirement import retire

    retired = retire(root, names)
    erased.model_copy(update={"unfinished": ()}).write(root)
    workspace.commit()
    return changed, retired


def _rewrite(copies: Copies, erased: Erased, document: Any) -> Iterator[str]:
    """Says what changes beyond their rows."""
    is_erased, root, source = erased.test_for(copies.name, copies.is_own), copies.workspace.root, copies.source
    # All are read before any changes, since one may be needed to read another.
    current = {copy.field: copy.path for copy in copies.files if copy.current and source and source.file}
    found: list[tuple[Path, str | None, Rewritten | None]] = [
        (path, None, one.without(is_erased)) for path, one in copies.tables.items() if path not in current.values()
    ]
    if source and source.file:
        own = files_without(is_erased, copies.anchored(source, {}), erased.columns)
        found += [(current[field], field, rewritten) for field, rewritten in own.items()]
    for path, field, rewritten in ((path, field, one) for path, field, one in found if one):
        target = path.with_name(rewritten.name)
        if rewritten.content is not None:
            with replacing(target, derived_from=[path]) as partial:
                partial.write_bytes(rewritten.content)
        if field:
            _enter(document, copies.name, field, rewritten)
            write_document(root / "params.yaml", document)
        if rewritten.content is None:
            path.unlink()
            yield f"{path.relative_to(root)} had no other reader, and is gone."
        elif target != path:
            path.unlink()
            yield f"{path.relative_to(root)} is now {target.name}, which has only the table that is read."


def _enter(document: Any, name: str, field: str, rewritten: Rewritten) -> None:
    if rewritten.content is None:
        del document["corpora"][name]
        for key in [key for key, transfer in document["transfers"].items() if name in transfer.values()]:
            del document["transfers"][key]
    else:
        entry = document["corpora"][name]
        entry.update(rewritten.options | {field: str(Path(entry[field]).with_name(rewritten.name))})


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
    for link in (path for folder in naming for path in folder.glob("*") if path.is_symlink() and path.exists()):
        with replacing(link) as partial:  # DVC may have linked it to the cache.
            shutil.copyfile(link, partial)
    for log in workspace.local.glob("*.log"):
        log.write_bytes(b"")
