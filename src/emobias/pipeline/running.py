"""`emobias run`: bring a corpus into a workspace, and reproduce it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.core.progress import note
from emobias.core.writing import write_whole
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.loading import load_corpus, load_explained
from emobias.corpus.source import Source
from emobias.encoders.revisions import revision_of
from emobias.pipeline.job import Job
from emobias.pipeline.params import as_yaml, assign, corpus_name, parse, read_document
from emobias.pipeline.reproduction import reproduce
from emobias.pipeline.workspace import Workspace, same_bytes

FILE_FIELDS = ("file", "texts_file", "readers_file")


def run(given: Source, name: str | None, root: Path, settings: Mapping[str, Any]) -> Job:
    """Without a `name`, the corpus is named after the file of `given`."""
    with brought_in(given, name, root, settings) as job:
        reproduce(job.root, job.params)
    return job


@contextmanager
def brought_in(given: Source, name: str | None, root: Path, settings: Mapping[str, Any]) -> Iterator[Job]:
    """The workspace with the corpus in it, locked. Nothing changes unless the input is sound."""
    workspace, origin = Workspace(root.resolve()), Path(given.file).resolve() if given.file else None
    name = name or corpus_name(Path(given.file or ""))
    workspace.refuse_foreign_files()
    with workspace.locked():
        workspace.refuse_namesake(name, origin)
        document = read_document(workspace.root / "params.yaml")
        # What an earlier run or the user's edits said still holds, unless this run says otherwise.
        entry = document["corpora"].setdefault(name, {})
        said = given.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        before = dict(entry)
        paths = {field: said.get(field) or workspace.original(name, field, entry.get(field)) for field in FILE_FIELDS}
        files = {field: Path(path) for field, path in paths.items() if path}
        if len({file.name for file in files.values()}) < len({file.resolve() for file in files.values()}):
            raise EmobiasError("Two of the corpus's files have the same name. Rename one.")
        entry.update(said | {field: file.name for field, file in files.items()})
        assign(document, settings)
        _anchor_paths(document)
        _anchor_topic_names(document, workspace.root)
        job = Job(name, parse(document), workspace.root)
        for model in filter(None, (job.params.readers.encoder, job.params.topics.encoder, job.params.audit.encoder)):
            revision_of(model)  # A wrong name must not be saved.
        originals = {field: str(file.absolute()) for field, file in files.items()}
        source = job.params.corpora[name].model_copy(update=originals)
        if origin:
            how_read = _checked(name, source, job.data)
            if entry != before or not all(same_bytes(file, job.data / file.name) for file in files.values()):
                if kept := ", ".join(key for key in before if key not in said):
                    how_read += (f"Still set from before, under corpora.{name} in params.yaml: {kept}.",)
                note("\n".join(how_read))

        workspace.lay_out()
        workspace.add_data(name, origin, files)
        if not origin:
            load_corpus(name, source, job.data)
        write_whole(workspace.root / "params.yaml", as_yaml(document))
        workspace.commit()
        yield job
        workspace.commit()


def _checked(name: str, source: Source, folder: Path) -> tuple[str, ...]:
    """Returns how the files were read, so that the corpus isn't held while the stages run."""
    corpus, how_read = load_explained(name, source, folder)
    check_quickly(corpus_rules(corpus))
    return how_read


def _anchor_topic_names(document: Any, root: Path) -> None:
    """A number means the topic that the user saw. After a new seed or new texts it would be another one."""
    params = parse(document)
    for name, renames in params.topic_names.items():
        if (job := Job(name, params, root)).work("topics").joinpath("topics.json").exists():
            found = {str(number): topic for number, topic in enumerate(job.topics.names, 1)}
            if numbers := renames.keys() & found.keys() - set(found.values()):
                document["topic_names"][name] = {found[key] if key in numbers else key: renames[key] for key in renames}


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
        if isinstance(value, str) and Path(value, "config.json").exists():
            document[section][key] = str(Path(value).resolve())
    compared: Any = document["readers"].get("compare_encoders") if isinstance(document["readers"], dict) else None
    for place, value in enumerate(compared if isinstance(compared, list) else ()):
        prefix, colon, path = str(value).rpartition(":")
        if Path(path).is_file() or Path(path, "config.json").exists():
            compared[place] = f"{prefix}{colon}{Path(path).resolve()}"
