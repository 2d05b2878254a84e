"""Bringing a workspace of format 1 up to date. Each step can be repeated, and the plan marks it done."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from ruamel.yaml import YAML

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.stored import restore
from emobias.core.writing import write_whole
from emobias.pipeline.hashes import forget_stages
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params, as_yaml, read_document, write_document
from emobias.pipeline.plan import PLAN, STAGES, plan_new_corpora
from emobias.pipeline.workspace import GRAPH, Workspace
from emobias.settings import EFFORTS
from emobias.topics.naming import Naming
from emobias.topics.topics import Topics

OLD_COMMAND = '"$DVC_ROOT"/.emobias/local/stage '
OLD_FOLDERS = """check_features check_topics compare embed evaluate features folds join outside package profile
    scenarios sizes studies topics translate audit""".split()  # noqa: SIM905


def upgrade(workspace: Workspace) -> None:
    """Also makes whatever is missing of a new workspace."""
    if not (workspace.root / "dvc.yaml").exists() or (workspace.root / PLAN).exists():
        return workspace.lay_out()
    document = read_document(workspace.root / "params.yaml")
    _leave_defaults_to_the_effort(document)
    write_document(workspace.root / "params.yaml", document)
    params = Params.parse(document)
    for name in params.corpora:
        _clear_old_outputs(Job(name, params, workspace.root))
    if workspace.has_own_graph:
        _keep_own_stages(workspace)
    workspace.lay_out()
    forget_stages(workspace.root, [Path("work")])
    return plan_new_corpora(workspace.root, params)


def _leave_defaults_to_the_effort(document: Any) -> None:
    """Format 1 wrote out every default, which would now win over an effort."""
    usual = Params().model_dump(mode="json")
    for section, key in {tuple(path.split(".")) for preset in EFFORTS.values() for path in preset}:
        if document[section][key] == usual[section][key]:
            document[section][key] = None


def _clear_old_outputs(job: Job) -> None:
    """DVC's cache still has them. The topics are first recorded, so that the user's names can follow them."""
    work = job.work("")
    with suppress(OSError, ValueError, EmobiasError):  # The corpus may not have got that far.
        texts = pl.read_parquet(work / "ingest" / "texts.parquet", glob=False)
        topics = restore(Topics, work / "topics" / "topics")
        write_whole(work / "name_topics" / "naming.json", Naming.of(texts, topics).model_dump_json())
    for folder in OLD_FOLDERS:
        shutil.rmtree(work / folder, ignore_errors=True)


def _keep_own_stages(workspace: Workspace) -> None:
    path, kept = workspace.root / "dvc.yaml", workspace.local / "replaced" / "dvc.yaml"
    if not kept.exists():
        write_whole(kept, path.read_text(encoding="utf-8"))
    old, new = YAML().load(kept), YAML().load(GRAPH)
    new.update({key: section for key, section in old.items() if key not in new})
    new["vars"] += [entry for entry in old.get("vars", ()) if entry not in new["vars"]]
    for name, stage in old["stages"].items():
        if not str(stage.get("do", stage).get("cmd")).startswith(OLD_COMMAND):
            new["stages"][f"my_{name}" if name in STAGES else name] = stage
    write_whole(path, as_yaml(new))
    note(f"dvc.yaml now has the new stages and your own. Any changes that you made to ours are in {kept}.")
