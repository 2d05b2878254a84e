"""The hashes in data.dvc and dvc.lock, which decide what `dvc push` sends."""

from collections.abc import Iterable
from pathlib import Path

from ruamel.yaml import YAML

from emobias.core.writing import write_whole
from emobias.pipeline.dvc import dvc
from emobias.pipeline.params import as_yaml


def forget_hashes(root: Path, changed: Iterable[Path]) -> None:
    """Of data/, and of every stage downstream of `changed`, whose outputs hold the old texts until it has run again.

    DVC's run cache gives back those that turn out the same.
    """
    forget_stages(root, changed)
    if (pointer := root / "data.dvc").exists():
        document = YAML().load(pointer)
        for key in ("md5", "size", "nfiles", "files"):
            document["outs"][0].pop(key, None)
        write_whole(pointer, as_yaml(document))


def forget_stages(root: Path, changed: Iterable[Path]) -> None:
    if (lock := root / "dvc.lock").exists() and (document := YAML().load(lock)):
        stages, stale = document.get("stages", {}), list(changed)
        while stale:
            path = stale.pop()
            for name, stage in list(stages.items()):
                if any(overlap(path, Path(dependency["path"])) for dependency in stage.get("deps", ())):
                    stale += (Path(output["path"]) for output in stages.pop(name).get("outs", ()))
        write_whole(lock, as_yaml(document))


def record_data(root: Path) -> None:
    dvc(root, "commit", "--force", "data.dvc")


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
