import atexit
import gc


def collect_seldom() -> None:
    """For a process of our own. Searching the libraries' modules for cycles costs seconds, on import and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
