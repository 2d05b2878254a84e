"""`emobias run`: bring a corpus into a workspace, and reproduce it."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.core.progress import note, warn
from emobias.core.writing import replacing
from emobias.corpus.catalog.fetch import fetch
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.tables import Corpus
from emobias.corpus.translation import check_translations
from emobias.encoders.defaults import encoder_name
from emobias.encoders.provenance import revision_of
from emobias.files.erasing import files_without
from emobias.files.loading import FILE_FIELDS, Input, load_corpus
from emobias.files.reader_tables import is_copy_of
from emobias.pipeline.data_folder import same_bytes, update_data
from emobias.pipeline.erased import Erased
from emobias.pipeline.erasure.removal import finish_stopped_erasure
from emobias.pipeline.job import Job
from emobias.pipeline.migration import upgrade
from emobias.pipeline.params import Params, read_document, write_document
from emobias.pipeline.plan import plan_new_corpora, update_plan
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.reproduction import reproduce_here
from emobias.pipeline.single_files import folders_of, pack_folders, scratch, write_frames
from emobias.pipeline.topic_names import last_naming, remember_topics
from emobias.pipeline.workspace import Workspace
from emobias.readers.variants import translator_for
from emobias.settings import assign


def run(given: Input, root: Path, settings: Mapping[str, Any]) -> Job:
    with brought_in(given, root, settings) as job:
        reproduce_here(Workspace(job.root), job.params)
    return job


@contextmanager
def brought_in(asked: Input, root: Path, settings: Mapping[str, Any]) -> Iterator[Job]:
    """The workspace with the corpus in it, locked. Nothing changes unless the input is sound."""
    workspace, name, given = Workspace(root.resolve()), asked.name, asked.source
    workspace.refuse_foreign_files()
    with workspace.locked(f"`emobias run` on {name}"), ExitStack() as leaving:
        leaving.callback(shutil.rmtree, scratch(workspace), ignore_errors=True)
        if workspace.exists:
            upgrade(workspace)
            finish_stopped_erasure(workspace)
        given = given.model_copy(update=write_frames(workspace, asked))
        origin, folders = Path(given.file).resolve() if given.file else None, folders_of(given)
        document = read_document(workspace.root / "params.yaml")
        if name in document["corpora"]:
            _refuse_namesake(workspace, name, origin)
        given = given.model_copy(update=pack_folders(workspace, name, folders))
        # What an earlier run or the user's edits said still holds, unless this run says otherwise.
        entry = document["corpora"].setdefault(name, {})
        said, before = given.model_dump(mode="json", exclude_unset=True, exclude_none=True), dict(entry)
        entry.update(said | {field: Path(said[field]).name for field in FILE_FIELDS if said.get(field)})
        assign(document, settings)
        _anchor_paths(document)
        _anchor_topic_names(document, workspace)
        job = Job(name, Params.parse(document), workspace.root)
        for model in filter(None, (job.params.readers.encoder, job.params.topics.encoder, job.params.audit.encoder)):
            revision_of(encoder_name("en", model))  # A wrong name must not be saved.
        files = _files_to_copy(workspace, job, said)
        if not origin:
            workspace.lay_out()
            fetch(name, job.data)
        corpus, how_read = _checked(job, files | folders)
        copies, changes = _without_erased(workspace, job, files)
        entry.update(changes)
        job = Job(name, Params.parse(document), workspace.root)
        if origin and (entry != before or not all(same_bytes(file, job.data / file.name) for file in copies)):
            if kept := ", ".join(key for key in before if key not in said):
                how_read += (f"Still set from before, under corpora.{name} in params.yaml: {kept}.",)
            note("\n".join(how_read))

        workspace.lay_out()
        close_to_outsiders(workspace, files.values())
        workspace.record_origins(name, origin, files)
        update_data(workspace, job.params, {Path(name, file.name): file for file in copies})
        write_document(workspace.root / "params.yaml", document, files.values())
        update_plan(workspace.root, job.params.corpora, [corpus])
        plan_new_corpora(workspace.root, job.params)
        del corpus  # The stages need its memory.
        leaving.close()
        workspace.commit()
        try:
            yield job
        finally:
            close_to_outsiders(workspace)  # DVC may have restored a file at the top of the folder.
        workspace.commit()


def _refuse_namesake(workspace: Workspace, name: str, origin: Path | None) -> None:
    """`origin` is the user's file, or None for a catalog corpus."""
    before = workspace.origin(name) or str(origin)
    moved = origin and same_bytes(origin, workspace.root / "data" / name / origin.name)
    converted = origin and origin.parent == Path(before).parent and not Path(before).exists()
    if before != str(origin) and not moved and not converted:
        raise EmobiasError(
            f"This workspace already has a corpus '{name}', from {'the catalog' if before == str(None) else before}. "
            f"Rename the file, or use another --out. To replace that corpus, remove corpora.{name} from params.yaml."
        )


def _files_to_copy(workspace: Workspace, job: Job, said: Mapping[str, Any]) -> dict[str, Path]:
    """By field: the file of this run, or else of an earlier one if it is still there and the corpus still names it."""
    files, originals = {}, workspace.originals()
    for field in FILE_FIELDS:
        file = Path(said[field]) if said.get(field) else originals.get(f"{job.name}/{field}")
        if (
            file
            and is_copy_of(getattr(job.params.corpora[job.name], field), file.name)
            and (field in said or file.is_file())
        ):
            files[field] = file
    if len({file.name for file in files.values()}) < len({file.resolve() for file in files.values()}):
        raise EmobiasError("Two of the corpus's files have the same name. Rename one.")
    return files


def _checked(job: Job, files: Mapping[str, Path]) -> tuple[Corpus, tuple[str, ...]]:
    """With how the files were read."""
    originals = {field: str(file.absolute()) for field, file in files.items()}
    corpus, reading = load_corpus(job.name, job.params.corpora[job.name].model_copy(update=originals), job.data)
    check_quickly(corpus_rules(corpus))
    for one in (corpus, *_others_to_translate(job)):
        if translator := translator_for(one, job.params.translate):
            check_translations(one, job.params.translate.languages, translator, job.runtime.cache)
    return corpus, reading.lines if reading else ()


def _without_erased(workspace: Workspace, job: Job, files: Mapping[str, Path]) -> tuple[list[Path], dict[str, Any]]:
    """The files to copy in, and what then changes in the corpus's entry."""
    erased, source, copies = Erased.read(workspace.root), job.params.corpora[job.name], dict(files)
    paths = {field: files.get(field) or job.data / name for field in FILE_FIELDS if (name := getattr(source, field))}
    source = source.model_copy(update={field: str(path.absolute()) for field, path in paths.items()})
    changes: dict[str, Any] = {}
    found = files_without(erased.test_for(job.name), source, erased.columns) if erased.hashes and source.file else {}
    for field, rewritten in found.items():
        if rewritten.content is None:
            raise EmobiasError(f"Every reader of {paths[field].name} was erased from this workspace.")
        if field != "vectors":
            warn(f"{paths[field].name} has readers who were erased from this workspace. They stay out.")
        with replacing(copy := scratch(workspace) / "erased" / rewritten.name, [paths[field]]) as partial:
            partial.write_bytes(rewritten.content)
        copies[field], changes = copy, changes | rewritten.options
    return list(copies.values()), changes | {field: copy.name for field, copy in copies.items()}


def _others_to_translate(job: Job) -> Iterator[Corpus]:
    """A setting applies to every corpus of the workspace."""
    for name, source in job.params.corpora.items():
        if name != job.name and job.params.translate.languages:
            with suppress(EmobiasError, OSError):  # Its own stage will say why it can't be read.
                yield load_corpus(name, source, job.root / "data" / name)[0]


def _anchor_topic_names(document: Any, workspace: Workspace) -> None:
    """A number becomes its topic's name, which still says something in a copy of params.yaml without the outputs."""
    params = Params.parse(document)
    for name, renames in params.topic_names.items():
        remember_topics(job := Job(name, params, workspace.root), workspace.root)
        if (seen := last_naming(job)) and (keys := seen.keys_by_name(renames)) != list(renames):
            document["topic_names"][name] = dict(zip(keys, renames.values(), strict=True))


def _anchor_paths(document: Any) -> None:
    """A model's folder is given from where the user stands, but stages run in the workspace."""
    for section, key in (
        ("readers", "encoder"),
        ("topics", "encoder"),
        ("audit", "encoder"),
        ("outside", "model"),
        ("translate", "model"),
    ):
        value = document[section].get(key) if isinstance(document[section], dict) else None
        if isinstance(value, str) and _is_model_folder(value):
            document[section][key] = str(Path(value).resolve())
    compared: Any = document["readers"].get("compare_encoders") if isinstance(document["readers"], dict) else None
    for place, value in enumerate(compared if isinstance(compared, list) else ()):
        prefix, colon, path = str(value).rpartition(":")
        if Path(path).is_file() or Path(path, "config.json").exists():
            compared[place] = f"{prefix}{colon}{Path(path).resolve()}"


def _is_model_folder(name: str) -> bool:
    """A translation model's name may have {source} and {target} in it."""
    pattern = re.sub(r"\{(source|target)\}", "*", name)
    if pattern == name or Path(name).is_absolute():
        return Path(name, "config.json").exists()
    return any(Path().glob(f"{pattern}/config.json"))
