import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from emobias.core.terminal import printable

# EX_TEMPFAIL, which `os` lacks on Windows.
TRY_AGAIN = 75


class EmobiasError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy, and is shown without a traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class TransientError(EmobiasError):
    """Something outside failed, so that trying again may help."""


def require_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise EmobiasError(f'This needs the extra "{extra}". In the checkout, run: pip install ".[{extra}]"') from error


def is_disk_full(error: BaseException | None) -> bool:
    """Libraries wrap it in errors of their own, and some keep only its words."""
    if error is None:
        return False
    wordings = os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "disk is full"
    return any(words in str(error) for words in wordings) or is_disk_full(error.__cause__ or error.__context__)


def users_fault(error: Exception) -> Exception | None:
    """None for a fault of ours, which needs its traceback."""
    if is_disk_full(error):
        return EmobiasError("The disk is full. Free some space and run the same command again.")
    return error if isinstance(error, EmobiasError | OSError) else None


@contextmanager
def shown_plainly() -> Iterator[None]:
    """Ends the process with one line for a fault that isn't ours."""
    try:
        yield
    except Exception as error:
        if not (fault := users_fault(error)):
            raise
        print(printable(f"Error: {fault}"), file=sys.stderr)
        sys.exit(TRY_AGAIN if isinstance(fault, TransientError) else 1)
