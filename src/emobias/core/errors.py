import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class EmobiasError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy, and is shown without a traceback."""


def require_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise EmobiasError(f'This needs the extra "{extra}". In the checkout, run: pip install ".[{extra}]"') from error


@contextmanager
def shown_plainly() -> Iterator[None]:
    """Ends the process with one line for a fault that isn't ours."""
    try:
        yield
    except EmobiasError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        remedy = "Free some space and run the same command again." if error.errno == errno.ENOSPC else ""
        sys.exit(f"Error: {error}. {remedy}".strip())
