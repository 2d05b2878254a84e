"""The paper's scenario grid, which is costly enough to be a step of its own."""

from dataclasses import dataclass

from emobias.core.frames import rounded
from emobias.core.saved import Saved
from emobias.corpus.tables import Corpus
from emobias.encoders.runtime import Runtime
from emobias.readers.features import Features
from emobias.readers.inputs import Inputs
from emobias.readers.measures import ERROR, Predictions, tasks_for
from emobias.readers.models import scenarios
from emobias.readers.scores import score
from emobias.settings import StudySettings


@dataclass(frozen=True, eq=False, repr=False)
class ScenarioGrid(Saved):
    predictions: Predictions
    scores: dict[str, dict[str, float | None]]
    """By task and scenario."""


def paper_grid(corpus: Corpus, features: Features, settings: StudySettings, runtime: Runtime) -> ScenarioGrid:
    """Empty where the settings leave it out."""
    inputs = Inputs(features.design(corpus), features, settings, runtime)
    predictions = scenarios.predict(inputs) if settings.readers.grid else {}
    tasks = tasks_for(inputs.design.columns) if predictions else []
    scores = {
        task: {name: rounded(one.overall.value) for name, one in score(inputs.design, task, predictions).items()}
        for task in tasks
        if task != ERROR
    }
    return ScenarioGrid(predictions, scores)
