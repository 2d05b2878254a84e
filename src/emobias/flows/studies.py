"""The flows that reproduce a workspace. Parameters given to one run make it a DVC experiment."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from prefect import flow
from prefect.runtime import flow_run

from emobias.core.errors import EmobiasError
from emobias.corpus.loading import load_corpus
from emobias.corpus.schema import Schema
from emobias.flows.environment import current_workspace
from emobias.flows.stages import run_stages
from emobias.flows.summary import publish
from emobias.pipeline.data_folder import update_data
from emobias.pipeline.experiments import experiment_copy, keep_experiment
from emobias.pipeline.job import Job
from emobias.pipeline.params import Params, assign, parse, read_document
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.reproduction import opened, reconcile
from emobias.pipeline.seen_topics import remember_topics
from emobias.pipeline.workspace import Workspace
from emobias.readers.settings import Study


@flow(name="pipeline")
def pipeline(corpus: str | None = None, seed: int | None = None, settings: dict[str, Any] | None = None) -> None:
    """Every stage, from the files to the report and the registered models.

    Args:
        corpus: One of the workspace's corpora, or empty for all.
        seed: Empty keeps the value in params.yaml.
        settings: Any keys of params.yaml, such as {"readers.folds": 5}.
    """
    _reproduce(corpus, {"seed": seed, **(settings or {})})


@flow(name="reader-study")
def reader_study(
    corpus: str | None = None,
    encoder: str | None = None,
    folds: int | None = None,
    studies: list[Study] | None = None,
    seed: int | None = None,
) -> None:
    """Who read the text. A parameter that is left empty keeps its value in params.yaml.

    Args:
        corpus: A corpus with ratings, or empty for all of them.
        encoder: A Hugging Face model's name.
        folds: How many groups the readers are split into.
        studies: Comparisons to add.
    """
    settings = {"seed": seed, "readers.encoder": encoder, "readers.folds": folds, "readers.studies": studies}
    _reproduce(corpus, settings, ("ratings", lambda schema: bool(schema.dimensions)))


@flow(name="topic-audit")
def topic_audit(
    corpus: str | None = None,
    classifier: Literal["probe", "finetune"] | None = None,
    encoder: str | None = None,
    word_removal: list[int] | None = None,
    gradient_reversal: list[float] | None = None,
    seed: int | None = None,
) -> None:
    """What the corpus is about. A parameter that is left empty keeps its value in params.yaml.

    Args:
        corpus: A corpus with labels, or empty for all of them.
        encoder: A Hugging Face model's name.
        word_removal: The numbers of words to try removing from each topic.
        gradient_reversal: The values of λ to try.
    """
    settings = {
        "seed": seed,
        "audit.classifier": classifier,
        "audit.encoder": encoder,
        "audit.word_removal": word_removal,
        "audit.gradient_reversal": gradient_reversal,
    }
    _reproduce(corpus, settings, ("labels", lambda schema: bool(schema.layers)))


def _reproduce(
    corpus: str | None, settings: Mapping[str, Any], needs: tuple[str, Callable[[Schema], bool]] | None = None
) -> None:
    workspace = current_workspace()
    with workspace.locked():
        workspace.lay_out()
        document = read_document(workspace.root / "params.yaml")
        saved = parse(document)
        close_to_outsiders(workspace)
        assign(document, {key: value for key, value in settings.items() if value is not None})
        params = parse(document)
        for name in saved.corpora:
            remember_topics(Job(name, params, workspace.root), workspace)
        update_data(workspace, saved, {})
        if corpus and corpus not in params.corpora:
            raise EmobiasError(f"The workspace has no corpus '{corpus}'. It has: {', '.join(params.corpora)}.")
        names = [corpus] if corpus else list(params.corpora)
        if needs:
            data, (what, has_it) = workspace.root / "data", needs
            names = [name for name in names if has_it(load_corpus(name, params.corpora[name], data / name).schema)]
            if not names:
                raise EmobiasError(f"There are no {what} in {corpus or 'this workspace'}.")
        if params == saved:
            _run_in(workspace, workspace, params, names)
            close_to_outsiders(workspace)
            workspace.commit()
        else:
            with experiment_copy(workspace, document) as copy:
                _run_in(copy, workspace, params, names)


def _run_in(place: Workspace, workspace: Workspace, params: Params, names: list[str]) -> None:
    experiment = None if place is workspace else f"flow-{str(flow_run.id)[:8]}"
    run_cache = not reconcile(place.root, params, workspace.root)
    with opened(place.root) as repo:
        last = run_stages(repo, None if names == list(params.corpora) else names, run_cache)
        if experiment:
            keep_experiment(repo, place, workspace, experiment, last)
    for name in names:
        publish(Job(name, params, place.root), experiment)
