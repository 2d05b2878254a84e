"""A run with one-off settings: in a copy of the workspace, and kept as a DVC experiment."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from emobias.core.writing import write_whole
from emobias.pipeline.params import as_yaml
from emobias.pipeline.workspace import COMMITTER, Workspace

# DVC deletes an output before it writes it again, so the copy can share these files.
LINKED = ("data", "work", "results", "models", "transfers")
COPIED = ("dvc.yaml", "dvc.lock", "data.dvc")


@contextmanager
def experiment_copy(workspace: Workspace, document: Any) -> Iterator[Workspace]:
    """Hold the workspace's lock around this. `dvc exp run --temp` does the same, but can't go stage by stage."""
    copy = Workspace(workspace.local / "experiment")
    shutil.rmtree(copy.root, ignore_errors=True)
    workspace.git("clone", "--quiet", "--shared", ".", str(copy.root))
    for name in LINKED:
        if (workspace.root / name).exists():
            shutil.copytree(workspace.root / name, copy.root / name, copy_function=os.link)
    for name in COPIED:
        if (workspace.root / name).exists():
            shutil.copyfile(workspace.root / name, copy.root / name)
    code = copy.root / ".emobias" / "code"
    code.unlink()
    code.symlink_to((workspace.root / ".emobias" / "code").resolve())
    copy.git("update-index", "--assume-unchanged", ".emobias/code")
    write_whole(copy.root / "params.yaml", as_yaml(document))
    cache = {"cache": {"dir": str(workspace.root / ".dvc" / "cache")}}
    from dvc.config import Config

    with Config(str(copy.root / ".dvc")).edit("local") as config:
        config.update(cache)
    # What DVC tells the stages of its own experiments: where the real workspace is, and that this is one.
    told = {"DVC_ROOT": str(workspace.root), "DVC_EXP_BASELINE_REV": workspace.git("rev-parse", "HEAD").strip()}
    os.environ.update(told)
    try:
        yield copy
    finally:
        for name in told:
            del os.environ[name]
        shutil.rmtree(copy.root, ignore_errors=True)


def keep_experiment(repo: Any, copy: Workspace, workspace: Workspace, name: str, last_stage: str) -> None:
    for setting in COMMITTER.items():
        copy.git("config", *setting)
    # Without a target, DVC would also vouch for the outputs of the stages that didn't run.
    repo.experiments.save(targets=[last_stage], name=name)
    workspace.git("fetch", "--quiet", str(copy.root), "refs/exps/*:refs/exps/*")
