"""The flows that reproduce a workspace. Parameters given to one run make it a DVC experiment."""

from collections.abc import Mapping
from typing import Any

from prefect import flow

from emobias.core.errors import EmobiasError
from emobias.flows.environment import current_workspace
from emobias.flows.showing import run_name, taking_its_turn
from emobias.flows.stages import run_stages
from emobias.pipeline.data_folder import update_data
from emobias.pipeline.erasure.removal import finish_stopped_erasure
from emobias.pipeline.job import Job
from emobias.pipeline.migration import upgrade
from emobias.pipeline.params import Params, read_document
from emobias.pipeline.plan import plan_new_corpora, read_plan
from emobias.pipeline.privacy import close_to_outsiders
from emobias.pipeline.topic_names import remember_topics
from emobias.settings import ClassifierName, Effort, Study, assign


@flow(name="pipeline", flow_run_name=run_name)
def pipeline(
    corpus: str | None = None,
    seed: int | None = None,
    settings: dict[str, Any] | None = None,
    effort: Effort | None = None,
) -> None:
    """Runs every stage that is due, from the workspace's files to its reports and registered models.

    A field that is left empty keeps its value in params.yaml. Any other value makes the run an experiment, which
    leaves the workspace as it was and promotes no model.

    Args:
        corpus: One of the workspace's corpora, or empty for all.
        seed: Decides the splits and the topics.
        settings: Any keys of params.yaml, such as {"readers.folds": 5}.
        effort: quick takes a small encoder and leaves out the papers' grids, and best takes the strongest encoders.
    """
    _reproduce(corpus, {"seed": seed, "effort": effort, **(settings or {})})


@flow(name="reader-study", flow_run_name=run_name)
def reader_study(
    corpus: str | None = None,
    encoder: str | None = None,
    folds: int | None = None,
    studies: list[Study] | None = None,
    seed: int | None = None,
    effort: Effort | None = None,
) -> None:
    """Who read the text: how far readers disagree, and whether knowing the reader improves a prediction.

    A field that is left empty keeps its value in params.yaml. Any other value makes the run an experiment.

    Args:
        corpus: A corpus with readers' ratings or votes, or empty for all of them.
        encoder: What reads the texts: small, base, large, or a Hugging Face model's name.
        folds: How many groups the readers are split into, at least 3. Each group is tested in turn.
        studies: The paper's further comparisons to add, such as known_readers.
        seed: Decides the splits and the topics.
        effort: quick takes a small encoder and leaves out the papers' grids, and best takes the strongest encoders.
    """
    settings = {
        "seed": seed,
        "effort": effort,
        "readers.encoder": encoder,
        "readers.folds": folds,
        "readers.studies": studies,
    }
    _reproduce(corpus, settings, ("rated", "ratings"))


@flow(name="topic-audit", flow_run_name=run_name)
def topic_audit(
    corpus: str | None = None,
    classifier: ClassifierName | None = None,
    encoder: str | None = None,
    word_removal: list[int] | None = None,
    gradient_reversal: list[float] | None = None,
    seed: int | None = None,
    effort: Effort | None = None,
) -> None:
    """What the corpus is about: whether topics stand in for labels, and whether a mitigation helps.

    A field that is left empty keeps its value in params.yaml. Any other value makes the run an experiment.

    Args:
        corpus: A corpus with labels, or empty for all of them.
        classifier: probe trains a linear model on fixed vectors. finetune trains the encoder, for hours on a CPU.
        encoder: What reads the texts: small, base, large, or a Hugging Face model's name.
        word_removal: How many of each topic's words to try removing, such as [5, 10]. An empty list turns it off.
        gradient_reversal: The strengths λ to try, such as [0.1, 1]. An empty list turns it off.
        seed: Decides the splits and the topics.
        effort: quick takes a small encoder and leaves out the papers' grids, and best takes the strongest encoders.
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
    with taking_its_turn(workspace):
        upgrade(workspace)
        finish_stopped_erasure(workspace)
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
