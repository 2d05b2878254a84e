"""A folder that DVC can reproduce: the checkout, or one that `emobias run` makes."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from emobias.core.errors import EmobiasError, TransientError
from emobias.core.imports import PACKAGE
from emobias.core.progress import note
from emobias.core.stored import FORMAT, refuse_newer
from emobias.core.writing import write_whole
from emobias.corpus import catalog
from emobias.corpus.catalog.fetch import fetch
from emobias.pipeline.erased import RECORD
from emobias.pipeline.git import git

GRAPH = Path(__file__).with_name("graph.yaml")
RUNNER = "EMOBIAS_RUNNER"
IGNORED = (
    "data",
    "work",
    "results",
    "overview.html",
    "transfers",
    "models",
    "scored",
    "mlflow.db",
    "mlruns",
    "dvc_plots",
)
STARTING_FILES = {
    ".gitignore": "".join(f"/{name}\n" for name in (*IGNORED, ".emobias/local")),
    ".dvcignore": "__pycache__\n*.partial\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    "data.dvc": "outs:\n- path: data\n  hash: md5\n",
}
COMMITTER = {"user.name": "emobias", "user.email": "emobias@localhost", "commit.gpgsign": "false"}
OWN_FILES = ".emobias/code", ".emobias/workspace.json", ".emobias/plan.yaml", RECORD
TRACKED = (*STARTING_FILES, "dvc.yaml", "params.yaml", *OWN_FILES)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def existing(cls, root: Path) -> "Workspace":
        workspace = cls(root.resolve())
        if not workspace.exists:
            raise EmobiasError(
                f"{workspace.root} isn't a workspace. Make one with `emobias run`, or name it with --out."
            )
        workspace.refuse_foreign_files()
        return workspace

    @property
    def _marker(self) -> Path:
        return self.root / ".emobias" / "workspace.json"

    @property
    def local(self) -> Path:
        """What holds only on this machine, and stays out of git."""
        return self.root / ".emobias" / "local"

    @property
    def exists(self) -> bool:
        return self._marker.exists()

    @property
    def is_checkout(self) -> bool:
        return self.exists and json.loads(self._marker.read_bytes()).get("checkout", False)

    @property
    def has_own_graph(self) -> bool:
        """Whether the user has changed dvc.yaml."""
        graph, shipped = self.root / "dvc.yaml", _digest(GRAPH.read_text(encoding="utf-8"))
        written = json.loads(self._marker.read_bytes()).get("graph") if self.exists else None
        return graph.exists() and _digest(graph.read_text(encoding="utf-8")) not in (written, shipped)

    def refuse_foreign_files(self) -> None:
        if sys.platform == "win32":
            raise EmobiasError(
                "A workspace needs a POSIX shell and symbolic links, so on Windows run this in WSL. The Python library "
                "and the commands that take no workspace don't need it."
            )
        if self.exists:
            refuse_newer(json.loads(self._marker.read_bytes())["format"], self.root)
        elif taken := [
            name for name in (*IGNORED, *TRACKED, "dvc.lock", ".dvc", ".git") if (self.root / name).exists()
        ]:
            raise EmobiasError(
                f"{self.root} isn't a workspace, and already has '{taken[0]}'. Choose a new folder with --out."
            )

    @contextmanager
    def locked(self, purpose: str, waiting: Callable[[str], None] = note) -> Iterator[None]:
        """Runs queue here. The system frees this lock when its holder dies, so DVC's own can then be cleared."""
        self._refuse_read_only()
        self.local.mkdir(parents=True, exist_ok=True)
        holder = self.local / "holder"

        def other_run() -> str:
            return "another run in this workspace to finish" + (f": {holder.read_text()}" if holder.exists() else "")

        with _queued(FileLock(self.local / "lock"), other_run, waiting):
            write_whole(holder, f"{purpose}, since {time.strftime('%H:%M:%S')}, as process {os.getpid()}")
            # A stage outlives a run that was killed alone.
            with _queued(self.stage_lock(), lambda: "a stage that is still running in this workspace", waiting):
                _clear_if_abandoned(self.root / ".dvc" / "tmp" / "rwlock")
            yield

    def stage_lock(self) -> FileLock:
        return FileLock(self.local / "stage.lock")

    def servers_lock(self) -> FileLock:
        """`emobias up` holds it, and nobody waits for it."""
        return FileLock(self.local / "servers.lock", blocking=False)

    def _refuse_read_only(self) -> None:
        for folder in filter(Path.exists, (self.root, self.local, self.root / ".dvc" / "cache")):
            if not os.access(folder, os.W_OK):
                raise EmobiasError(f"{folder} is read-only. Make it writable, or work in a copy of the workspace.")

    def lay_out(self) -> None:
        """Makes what is missing. dvc.yaml follows an upgrade only if the user hasn't changed it."""
        link = self.root / ".emobias" / "code"
        if link.is_dir() and not link.is_symlink():  # `dvc exp apply` leaves a copy, which no upgrade would reach.
            shutil.rmtree(link)
        if self.is_checkout and not link.exists():
            link.symlink_to(Path("..", "src", "emobias"))
        if not self.is_checkout:
            shipped, own = GRAPH.read_text(encoding="utf-8"), self.has_own_graph
            if self.exists and not own:  # First, or a kill would leave the old graph to pass for the user's.
                write_whole(self.root / "dvc.yaml", shipped)
            write_whole(self._marker, json.dumps({"format": FORMAT, "graph": _digest(shipped)}))
            for name, text in (STARTING_FILES | {"dvc.yaml": shipped}).items():
                if not (self.root / name).exists():
                    write_whole(self.root / name, text)
            # Stages depend on the code through this link, so that an upgrade re-runs just what it changed.
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
            self.git("init", "--quiet")
        # Stages start this Python, whichever one is on the PATH, and the workspace's files can't shadow its modules.
        script = (
            "#!/bin/sh",
            "# Under `emobias run` and the flows, the process that started DVC runs the stage, and then answers.",
            f'if [ -n "${RUNNER}" ]; then',
            rf'  printf "%s%s\t%s\t%s\n" "${RUNNER}" "$1" "$2" "$PWD"; read -r answer; exit',
            "fi",
            f'PYTHONSAFEPATH=1 exec {shlex.quote(sys.executable)} -m emobias.pipeline "$@"',
        )
        write_whole(self.local / "stage", "\n".join(script) + "\n")
        (self.local / "stage").chmod(0o755)

    def set_up_checkout(self) -> None:
        with self.locked("the set-up"):
            self.lay_out()
            fetch(catalog.DEMO, self.root / "data" / catalog.DEMO)
        # Its hashes differ between processors, and DVC refuses a lock file that git ignores.
        with suppress(EmobiasError):  # An unpacked archive has no git repository.
            self.git("update-index", "--skip-worktree", "dvc.lock")

    def origin(self, name: str) -> str | None:
        """Where a corpus came from: a file's path, or "None" for the catalog."""
        origin = self._origins().get(name)
        return origin if origin in (None, str(None)) else str(self.root / str(origin))

    def originals(self) -> dict[str, Path]:
        """The user's files that earlier runs copied in, by "corpus/field"."""
        return {key: self.root / path for key, path in self._origins().items() if "/" in key}

    def record_origins(self, name: str, origin: Path | None, files: Mapping[str, Path]) -> None:
        """`files` is keyed by the fields of a Source."""
        paths = {f"{name}/{field}": file.absolute() for field, file in files.items()} | {name: origin}
        # A file inside the workspace moves with it.
        origins = {key: str(path and _shortened(path, self.root)) for key, path in paths.items()}
        write_whole(self.local / "origins.json", json.dumps({**self._origins(), **origins}))

    def commit(self) -> None:
        """`dvc exp run` starts from a commit. It holds settings and hashes, and none of the user's data."""
        if self.is_checkout:
            return
        files = [name for name in (*TRACKED, "dvc.lock") if (self.root / name).exists()]
        self.git("add", "--force", *files)
        if self.git("status", "--porcelain", *files):
            identity = (part for setting in COMMITTER.items() for part in ("-c", "=".join(setting)))
            self.git(*identity, "commit", "--quiet", "--no-verify", "--message", "Record a run", *files)

    def _origins(self) -> Mapping[str, str]:
        path = self.local / "origins.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def git(self, *arguments: str) -> str:
        return os.fsdecode(git(self.root, *arguments))


@contextmanager
def _queued(lock: FileLock, holder: Callable[[], str], waiting: Callable[[str], None]) -> Iterator[None]:
    """Says what it waits for, and again when that changes."""
    said = None
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            if said != (said := holder()):
                waiting(f"Waiting for {said}.")
    try:
        yield
    finally:
        lock.release()


def _clear_if_abandoned(lock: Path) -> None:
    """After SIGKILL, DVC's lock may be half-written, or name an id that a newer process has."""
    import psutil

    if not lock.exists():
        return
    for holder in re.findall(r'"pid": (\d+)', lock.read_text(errors="replace")):
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(holder))
            if process.create_time() <= lock.stat().st_mtime and process.status() != psutil.STATUS_ZOMBIE:
                raise TransientError(f"DVC is running in this workspace, as process {holder}. Wait for it to finish.")
    lock.unlink()


def default_root() -> Path:
    return Path() if Workspace(Path()).exists else Path("emobias-out")


def _shortened(path: Path, root: Path) -> Path:
    return path.relative_to(root) if path.is_relative_to(root) else path


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
