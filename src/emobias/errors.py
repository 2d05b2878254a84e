class EmobiasError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy, and is shown without a traceback."""
