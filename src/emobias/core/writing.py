"""Writing a file so that it is old or new and never half of each, whenever the process is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """What the block writes to the path that it is given then takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    yield (partial := path.with_name(f"{path.name}.partial"))
    partial.replace(path)


def write_whole(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        with replacing(path) as partial:
            partial.write_text(text, encoding="utf-8")
