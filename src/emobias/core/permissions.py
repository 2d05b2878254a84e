"""Who can read a file, so that what is derived from it is closed to everyone else."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

# Each is a umask: the permissions to withhold.
PUBLIC, GROUP_ONLY, OWNER_ONLY = 0o000, 0o007, 0o077


def umask_for(sources: Iterable[Path], folder: Path) -> int:
    """For what is derived from `sources` and kept in `folder`. A private folder above both already guards both."""
    folder, umask = folder.resolve(), PUBLIC
    for source in map(Path.resolve, filter(os.path.exists, sources)):
        umask |= _umask_of(source, stat.S_IROTH, folder)
        for parent in source.parents:
            if not folder.is_relative_to(parent):
                umask |= _umask_of(parent, stat.S_IXOTH, folder)
    return umask


def _umask_of(path: Path, needed: int, folder: Path) -> int:
    """`needed` is the permission that others would need. Another group than the folder's is other people."""
    status = path.stat()
    if not status.st_mode & (needed << 3):
        return OWNER_ONLY
    if status.st_mode & needed:
        return PUBLIC
    return GROUP_ONLY if status.st_gid == _group_of_new_files(folder) and not _has_acl(path) else OWNER_ONLY


def _group_of_new_files(folder: Path) -> int | None:
    """None where the folder and a new file in it would have different groups."""
    status = folder.stat()
    return status.st_gid if status.st_mode & stat.S_ISGID or status.st_gid == os.getegid() else None


def _has_acl(path: Path) -> bool:
    """With an access control list, the group's bits say what its named users may do, and not what the group may."""
    try:
        return "system.posix_acl_access" in os.listxattr(path)
    except (AttributeError, OSError):  # Only Linux has the call, and not on every file system.
        return False


def restrict(path: Path, umask: int) -> None:
    """Takes permissions away, and never gives one."""
    if (mode := stat.S_IMODE(path.stat().st_mode)) & umask:
        path.chmod(mode & ~umask)


def private_file(path: Path) -> Path:
    """Made if it is missing. Someone else's file stays as its owner has it."""
    if not path.exists():
        path.touch(0o600)
    if hasattr(os, "geteuid") and path.stat().st_uid == os.geteuid():  # Windows has neither owners' ids nor modes.
        restrict(path, OWNER_ONLY)
    return path
