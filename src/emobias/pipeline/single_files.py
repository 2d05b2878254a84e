"""A workspace keeps one file for each of a corpus's tables, so frames and folders are first made into files."""

import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from emobias.core.permissions import private_file
from emobias.core.writing import replacing
from emobias.corpus.source import Source
from emobias.files.formats.members import members
from emobias.files.loading import FILE_FIELDS, Input
from emobias.pipeline.workspace import Workspace


def write_frames(workspace: Workspace, asked: Input) -> dict[str, str]:
    """By field. Nothing says who may read a frame, which may have come from a private file."""
    fields = [field for field in FILE_FIELDS if getattr(asked.source, field) in asked.frames]
    paths = {field: _path(workspace, asked.name, field, ".parquet") for field in fields}
    for field, path in paths.items():
        with replacing(private_file(path)) as partial:
            asked.frames[getattr(asked.source, field)].write_parquet(partial)
    return {field: str(path) for field, path in paths.items()}


def folders_of(source: Source) -> dict[str, Path]:
    """By field. A pattern and a part of an archive count too."""
    paths = {field: Path(file) for field in FILE_FIELDS if (file := getattr(source, field))}
    return {field: path for field, path in paths.items() if not path.is_file()}


def pack_folders(workspace: Workspace, name: str, folders: Mapping[str, Path]) -> dict[str, str]:
    """Only the tables go in, and without their times, so that the same tables give the same bytes."""
    paths = {field: _path(workspace, name, field, ".zip") for field in folders}
    for field, path in paths.items():
        found = members(folders[field])
        with (
            replacing(path, derived_from={one.file for one in found}) as partial,
            zipfile.ZipFile(partial, "w") as archive,
        ):
            for member in found:
                with member.open() as source, archive.open(zipfile.ZipInfo(member.name), "w") as target:
                    shutil.copyfileobj(source, target)
    return {field: str(path) for field, path in paths.items()}


def scratch(workspace: Workspace) -> Path:
    """For files on their way into data/."""
    return workspace.local / "frames"


def _path(workspace: Workspace, name: str, field: str, suffix: str) -> Path:
    (folder := scratch(workspace)).mkdir(exist_ok=True)
    return folder / ("-".join(filter(None, [name, field.removesuffix("file").rstrip("_")])) + suffix)
