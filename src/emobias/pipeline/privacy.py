"""Closing a workspace to whoever can't read one of its sources.

DVC, git and MLflow choose their files' modes, also when emobias isn't running. A closed folder guards them all.
"""

from collections.abc import Iterable
from pathlib import Path

from emobias.core.permissions import OWNER_ONLY, restrict, umask_for
from emobias.core.progress import note
from emobias.corpus import catalog
from emobias.pipeline.erased import RECORD
from emobias.pipeline.workspace import IGNORED, TRACKED, Workspace

OWN_NAMES = {*IGNORED, *(Path(name).parts[0] for name in TRACKED), "dvc.lock", ".git"}


def close_to_outsiders(workspace: Workspace, new_sources: Iterable[Path] = ()) -> int:
    """Call it before a new source is copied in. Returns the umask for what is derived there."""
    root = workspace.root
    # data/ itself counts, so a workspace stays closed after its private source has gone: caches still hold the rest.
    umask = umask_for([root / "data", *_copies(workspace), *workspace.originals().values(), *new_sources], root)
    if not umask:
        return umask
    guards = [root / name for name in (*IGNORED, "params.yaml", "dvc.lock", ".dvc", ".emobias/plan.yaml", RECORD)] + [
        workspace.local
    ]
    if not workspace.is_checkout:
        guards.append(root / ".git")
    if all(_is_ours(path) for path in root.iterdir()):
        guards.insert(0, root)
    else:
        # The folder is also the user's, so it stays as it is. Ours must then exist before DVC can make them.
        for folder in (root / name for name in IGNORED if "." not in name):
            folder.mkdir(0o777 & ~umask, exist_ok=True)
    was_open = workspace.local.exists() and workspace.local.stat().st_mode & umask
    for guard in filter(Path.exists, guards):
        restrict(guard, umask)
    if was_open:
        readers = "you" if umask == OWNER_ONLY else "you and your group"
        note(f"A source is private, so only {readers} can read this workspace.")
    return umask


def _is_ours(path: Path) -> bool:
    return path.name.removesuffix("-journal").removesuffix(".partial") in OWN_NAMES


def _copies(workspace: Workspace) -> list[Path]:
    """With the files that the user put there. The catalog's are public, whatever mode their download has."""
    data = workspace.root / "data"
    downloads = {data / name / file for name, entry in catalog.entries().items() for file in entry.files}
    return [path for path in data.rglob("*") if path not in downloads]
