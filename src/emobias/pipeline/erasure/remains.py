"""What an erasure can't reach, in words."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl
from filelock import Timeout

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files.formats.members import container_of
from emobias.files.formats.opening import open_sheet
from emobias.pipeline.dvc import dvc
from emobias.pipeline.erased import is_telling
from emobias.pipeline.erasure.copies import Copies
from emobias.pipeline.erasure.dvc_cache import DvcCache
from emobias.pipeline.workspace import Workspace


def out_of_reach(
    workspace: Workspace, cache: DvcCache, corpora: Collection[Copies], readers: Collection[str]
) -> Iterator[str]:
    root, names = workspace.root, {one.name for one in corpora}
    for key, path in workspace.originals().items():
        name, _, field = key.partition("/")
        path = Path(workspace.origin(name) or path) if field == "file" else path
        if name in names and container_of(path) and not path.is_relative_to(root / "data"):
            yield f"Your own file {path}, which emobias never changes."
    for copies in corpora:
        yield from _files_to_check(copies, readers)
    for remote in re.findall(r"(?m)^remote\.(.+)\.url=", dvc(root, "config", "--list")):
        yield f"The DVC remote '{remote}'. After `dvc push`, `dvc gc --workspace --cloud` deletes all earlier versions."
    if not cache.is_own:
        yield f"Files in the shared DVC cache {cache.folder} that this workspace has no record of."
    for remote in workspace.git("remote").split():
        yield f"The git remote '{remote}'. It has no data, but has the id if an option named it."
    if workspace.git("stash", "list"):
        yield "Your git stashes. They have the id if an option named it."
    if os.environ.get("MLFLOW_TRACKING_URI"):
        yield "The files of the deleted runs in the store that MLFLOW_TRACKING_URI names, until `mlflow gc` runs there."
    yield "Copies of the workspace, of its results or of its models, and a server that has loaded one of those."


def forget_flow_runs(workspace: Workspace, readers: Collection[str]) -> Iterator[str]:
    """Prefect's database has an id only where a run's parameters or an error named it. Gives what is left."""
    home = workspace.local / "prefect"
    if any(_mentions(file.read_bytes(), readers) for file in home.glob("prefect.db*")):
        try:
            with workspace.servers_lock():
                shutil.rmtree(home)
        except Timeout:
            yield "Prefect's record of flow runs. Stop `emobias up`, and erase again."


def _files_to_check(copies: Copies, readers: Collection[str]) -> Iterator[str]:
    for copy in copies.files:
        if not copies.is_own and not copy.field:
            yield f"{copy.path}, which is the catalog's public file. Their answers are left out when it is read."
        elif not copy.field:
            yield f"{copy.path}, which you put there, and which emobias doesn't read."
        elif copy.has_readers and copy.path not in copies.tables:
            yield f"{copy.path}, an earlier version that can't be read any more. Delete it."
        elif _mentions(_legible(copy.path), readers):
            yield f"{copy.path} still has that id, or the same word, outside their own rows. Check it."


def _legible(file: Path) -> bytes:
    with suppress(EmobiasError):
        sheet = open_sheet(file, (), Source())
        return pl.DataFrame(sheet.columns).write_csv().encode()
    return file.read_bytes()


def _mentions(content: bytes, readers: Collection[str]) -> bool:
    ids = [re.escape(reader.encode()) for reader in readers if is_telling(reader)]
    return bool(ids and re.search(rb"(?i)(?<![a-z0-9.])(%s)(?![a-z0-9])" % b"|".join(ids), content))
