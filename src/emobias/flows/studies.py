"""The flows that reproduce a workspace. Parameters given to one run make it a DVC experiment."""

from collections.abc import Mapping
from typing import Any

from prefect import flow

from emobias.core.errors import EmobiasError
from emobias.flows.environment import current_workspace
from emobias.flows.stages import run_stages
from emobias.pipeline.data_folder import update_data
from emobias.pipeline.job import Job
from emobias.pipeline.migration import upgrade
from emobias.pipeline.params import Params, read_document
from emobias.pipeline.plan import plan_new_corpora, read_plan
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.topic_names import remember_topics
from emobias.settings import ClassifierName, Effort, Study, assign


@flow(name="pipeline")
def pipeline(
    corpus: str | None = None,
    seed: int | None = None,
    settings: dict[str, Any] | None = None,
    effort: Effort | None = None,
) -> None:
    """Every stage, from the files to the report and the registered models.

    Args:
        corpus: One of the workspace's corpora, or empty for all.
        seed: Empty keeps the value in params.yaml.
        settings: Any keys of params.yaml, such as {"readers.folds": 5}.
    """
    _reproduce(corpus, {"seed": seed, "effort": effort, **(settings or {})})


@flow(name="reader-study")
def reader_study(
    corpus: str | None = None,
    encoder: str | None = None,
    folds: int | None = None,
    studies: list[Study] | None = None,
    seed: int | None = None,
    effort: Effort | None = None,
) -> None:
    """Who read the text. A parameter that is left empty keeps its value in params.yaml.

    Args:
        corpus: A corpus with ratings, or empty for all of them.
        encoder: A Hugging Face model's name.
        folds: How many groups the readers are split into.
        studies: Comparisons to add.
    """
    settings = {
        "seed": seed,
        "effort": effort,
        "readers.encoder": encoder,
        "readers.folds": folds,
        "readers.studies": studies,
    }
    _reproduce(corpus, settings, ("rated", "ratings"))


@flow(name="topic-audit")
def topic_audit(
    corpus: str | None = None,
    classifier: ClassifierName | None = None,
    encoder: str | None = None,
    word_removal: list[int] | None = None,
    gradient_reversal: list[float] | None = None,
    seed: int | None = None,
    effort: Effort | None = None,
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
        "effort": effort,
        "audit.classifier": classifier,
        "audit.encoder": encoder,
        "audit.word_removal": word_removal,
        "audit.gradient_reversal": gradient_reversal,
    }
    _reproduce(corpus, settings, ("labelled", "labels"))


def _reproduce(corpus: str | None, settings: Mapping[str, Any], needs: tuple[str, str] | None = None) -> None:
    """`needs` is a list of the plan, and what its corpora have."""
    workspace = current_workspace()
    with workspace.locked():
        upgrade(workspace)
        document = read_document(workspace.root / "params.yaml")
        saved, given = Params.parse(document), {key: value for key, value in settings.items() if value is not None}
        close_to_outsiders(workspace)
        assign(document, given)
        params = Params.parse(document)
        for name in saved.corpora:
            remember_topics(Job(name, params, workspace.root), workspace.root)
        update_data(workspace, saved, {})
        plan_new_corpora(workspace.root, saved)
        if corpus and corpus not in params.corpora:
            raise EmobiasError(f"The workspace has no corpus '{corpus}'. It has: {', '.join(params.corpora)}.")
        names = [corpus] if corpus else list(params.corpora)
        if needs and not (names := [name for name in names if name in read_plan(workspace.root)[needs[0]]]):
            raise EmobiasError(f"There are no {needs[1]} to study in {corpus or 'this workspace'}.")
        workspace.commit()
        run_stages(workspace, params, names, {} if params == saved else given)
        close_to_outsiders(workspace)
        workspace.commit()
