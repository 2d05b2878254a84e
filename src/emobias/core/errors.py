import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class EmobiasError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy, and is shown without a traceback."""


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


@contextmanager
def shown_plainly() -> Iterator[None]:
    """Ends the process with one line for a fault that isn't ours."""
    try:
        yield
    except Exception as error:
        if is_disk_full(error):
            sys.exit("Error: The disk is full. Free some space and run the same command again.")
        if not isinstance(error, EmobiasError | OSError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(os.EX_TEMPFAIL if isinstance(error, TransientError) else 1)
