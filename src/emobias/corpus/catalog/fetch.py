"""Laying out a catalog corpus's files."""

import os
import shutil
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.core.progress import progress
from emobias.corpus import catalog

RETRIES = 3


def fetch(name: str, folder: Path) -> Path:
    """Puts the corpus in `folder`. A file appears under its name only once its checksum has been verified."""
    if name == catalog.DEMO:
        from emobias.corpus.demo import write_demo

        write_demo(folder)
        return folder
    if name not in catalog.entries():
        nearest = get_close_matches(name, catalog.names(), n=1, cutoff=0)[0]
        raise EmobiasError(
            f"'{name}' is not in the catalog; did you mean '{nearest}'? It has: {', '.join(catalog.names())}."
        )
    for file, download in progress(list(catalog.entries()[name].files.items()), f"Fetching {name}"):
        fetch_file(download, folder / file, f"{download.mirrored_as or name}/{file}")
    return folder


def fetch_file(download: catalog.Download, target: Path, path_in_mirror: str) -> None:
    import pooch

    mirror = os.environ.get("EMOBIAS_MIRROR")
    source = str(Path(mirror, path_in_mirror)) if mirror else download.url

    def copy(_url: str, output: str, _pooch: Any) -> None:
        shutil.copyfile(source, output)

    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(
        target.parent, "", {target.name: download.sha256}, {target.name: download.url}, 0 if mirror else RETRIES
    )
    by_hand = f"Or download {download.url} yourself, and save it as {target.absolute()}."
    try:
        store.fetch(target.name, downloader=copy if mirror else None)
    except ValueError as error:
        raise EmobiasError(
            f"{source} doesn't have the catalog's checksum, so it wasn't kept. Try again. {by_hand}"
        ) from error
    except OSError as error:
        remedy = "Check EMOBIAS_MIRROR." if mirror else "Check the connection."
        raise EmobiasError(
            f"Can't fetch {source} ({error.strerror or type(error).__name__}). {remedy} {by_hand}"
        ) from error
