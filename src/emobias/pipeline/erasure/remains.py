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
from emobias.corpus import catalog
from emobias.pipeline.dvc import dvc
from emobias.pipeline.erasure.copies import Copies
from emobias.pipeline.erasure.dvc_cache import DvcCache
from emobias.pipeline.workspace import Workspace


def out_of_reach(workspace: Workspace, corpora: Collection[Copies], readers: Collection[str]) -> Iterator[str]:
    root, names = workspace.root, {one.name for one in corpora}
    for key, path in workspace.originals().items():
        name, _, field = key.partition("/")
        path = Path(workspace.origin(name) or path) if field == "file" else path
        if name in names and not path.is_relative_to(workspace.local) and not path.is_relative_to(root / "data"):
            yield f"Your own file {path}, which emobias never changes."
    for copies in corpora:
        yield from _doubtful_files(copies, readers)
    for remote in re.findall(r"(?m)^remote\.(.+)\.url=", dvc(root, "config", "--list")):
        yield f"The DVC remote '{remote}'. After `dvc push`, `dvc gc --workspace --cloud` deletes all earlier versions."
    if not (cache := DvcCache(workspace)).is_own:
        yield f"Files in the shared DVC cache {cache.folder} that this workspace has no record of."
    for remote in workspace.git("remote").split():
        yield f"The git remote '{remote}'. It has no data, but has the id if an option named it."
    if os.environ.get("MLFLOW_TRACKING_URI"):
        yield "The files of the deleted runs in the store that MLFLOW_TRACKING_URI names, until `mlflow gc` runs there."
    yield "Copies of the workspace, of its results or of its models, and a server that has loaded one of those."


def forget_flow_runs(workspace: Workspace, readers: Collection[str]) -> Iterator[str]:
    """Prefect's database has an id only where a run's parameters or an error named it. Gives what is left."""
    home = workspace.local / "prefect"
    if any(_mentions(file, readers) for file in home.glob("prefect.db*")):
        try:
            with workspace.servers_lock():
                shutil.rmtree(home)
        except Timeout:
            yield "Prefect's record of flow runs. Stop `emobias up`, and erase again."


def _doubtful_files(copies: Copies, readers: Collection[str]) -> Iterator[str]:
    for copy in copies.files:
        if copies.name in catalog.names() and not copy.field:
            yield f"{copy.path}, which is the catalog's public file. Their answers are left out when it is read."
        elif not copy.field:
            yield f"{copy.path}, which you put there, and which emobias doesn't read."
        elif _mentions(copy.path, readers):
            yield f"{copy.path} still has that id, or the same word, outside their own rows. Check it."
        elif not copy.current:
            try:
                copies.without(lambda _: False, copy)
            except EmobiasError:
                yield f"{copy.path}, an earlier version that can't be read any more. Delete it."


def _mentions(file: Path, readers: Collection[str]) -> bool:
    """A bare number would be found in any table."""
    content = file.read_bytes()
    with suppress(pl.exceptions.PolarsError):
        content = pl.read_parquet(content).write_ndjson().encode() if content[:4] == b"PAR1" else content
    ids = [re.escape(reader.encode()) for reader in readers if not reader.isdigit()]
    return bool(ids and re.search(rb"(?i)(?<![a-z0-9])(%s)(?![a-z0-9])" % b"|".join(ids), content))
