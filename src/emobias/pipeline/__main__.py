"""`python -m emobias.pipeline MODULE.FUNCTION [NAME]` runs one stage. Without arguments, it sets up a checkout."""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

from emobias.core.collector import collect_seldom
from emobias.core.errors import EmobiasError, shown_plainly
from emobias.core.progress import note
from emobias.core.writing import write_whole
from emobias.pipeline.job import Job
from emobias.pipeline.params import parse, read_document
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.seen_topics import remember_topics
from emobias.pipeline.workspace import Workspace

WORTH_A_LINE = 1.0


def run_stage(stage: str, name: str = "") -> None:
    module, function = stage.split(".")
    # An experiment may run in a copy, inside the real workspace.
    real = Workspace(Path(os.environ.get("DVC_ROOT", ".")))
    umask = close_to_outsiders(real)
    os.umask(os.umask(umask) | umask)
    job = Job(name, parse(read_document(Path("params.yaml"))))
    remember_topics(job, real)
    folder = job.work(function) if name and function != "transfer" else None
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with (workspace := Workspace(Path())).stage_lock():
        try:
            getattr(import_module(f"emobias.pipeline.stages.{module}"), function)(job)
        except EmobiasError as error:
            write_whole(workspace.failure, str(error))
            raise
    if folder and not any(folder.iterdir()):  # DVC warns of an output that is empty.
        (folder / "skipped.txt").write_text("This stage has nothing to keep for this corpus.\n")
    if (seconds := time.monotonic() - started) >= WORTH_A_LINE:
        note(f"✓ {'@'.join(filter(None, [function, name]))} ({seconds:.0f} s)")


if __name__ == "__main__":
    collect_seldom()
    with shown_plainly():
        if sys.argv[1:]:
            run_stage(*sys.argv[1:])
        else:
            Workspace(Path.cwd()).set_up_checkout()
