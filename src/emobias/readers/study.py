"""The reader study: from a corpus to its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import polars as pl

from emobias.core.frames import estimate_in
from emobias.core.results import Result, in_words
from emobias.corpus.tables import Corpus
from emobias.curation.description import content_hash
from emobias.encoders.provenance import Provenance
from emobias.encoders.runtime import Runtime
from emobias.inference.card import Card
from emobias.inference.predictor import Predictor
from emobias.inference.topic_rule import OUTLIER
from emobias.readers import models
from emobias.readers.features import Features
from emobias.readers.folds import why_skipped
from emobias.readers.grid import ScenarioGrid
from emobias.readers.inputs import Inputs
from emobias.readers.joined import Joined, join_studies
from emobias.readers.metrics import reader_metrics
from emobias.readers.predictions import prediction_table
from emobias.readers.profile.fitting import fit_reader_model
from emobias.readers.scores import Predictions
from emobias.readers.summary import ReaderTables, summarise, validate
from emobias.readers.variants import Comparison, compare_variants
from emobias.settings import StudySettings
from emobias.topics.topics import Topics

NO_GRID = "The paper's networks aren't trained at quick effort, or with readers.grid false."


@dataclass(frozen=True, eq=False, repr=False)
class ReaderStudy(ReaderTables, Result):
    """Whether it matters who reads a text. R² and F1 are in percent, for readers and texts that training never saw."""

    provenance: Provenance
    model: Predictor
    """The profile model, fitted on all the ratings."""
    predictions: pl.LazyFrame
    """Every held-out prediction."""
    skipped: dict[str, str]
    """What wasn't studied, and why."""
    topics: Topics
    joined: Joined | None
    """Readers and topics together, if the texts have topics."""
    comparison: Comparison | None
    """Other encoders and languages, if the settings ask for them."""

    def why_absent(self, scenario: str, task: str) -> str:
        return self.skipped.get(scenario) or self.skipped.get(task) or NO_GRID

    def headline(self) -> tuple[str, dict[str, str]]:
        figures = {"agreement (alpha)": in_words(estimate_in(self.agreement, dimension=None), 2)}
        figures |= {f"R² of {name}": in_words(one) for name, one in self.r2.items() if name in self.scores["scenario"]}
        return f"Reader study of {self.provenance.title}", figures | {"gain from a history": in_words(self.gain)}


def study_readers(
    corpus: Corpus, features: Features, grid: ScenarioGrid, topics: Topics, settings: StudySettings, runtime: Runtime
) -> ReaderStudy:
    inputs, own = Inputs(features.design(corpus), features, settings, runtime), settings.readers
    design, comparison = inputs.design, compare_variants(corpus, inputs)
    # These come first, so that their memory isn't needed beside the predictions.
    model = fit_reader_model(corpus, features.spec, features.vectors, settings.seed)
    has_topics = (topics.of_text[design.ratings.texts] != OUTLIER).any()
    joined = join_studies(design, topics.of_text, features.vectors, runtime.map_small) if has_topics else None
    predictions = _predict(inputs, ["average", *["sizes"] * own.grid, *own.studies, "profile"], grid.predictions)
    tables = summarise(design, predictions, corpus.demographics)
    skipped = why_skipped(corpus) | ({} if own.grid else {"grid": NO_GRID})
    card = Card(
        corpus=corpus.name,
        texts=len(corpus.texts),
        origin=corpus.origin,
        data_hash=content_hash(corpus, "ratings"),
        split=f"seed {settings.seed}, {own.folds} folds, {own.repeats or 'automatic'} repeats",
        validation={"ratings": validate(design, predictions)},
        results=reader_metrics(tables, skipped),
    )
    return ReaderStudy(
        **vars(tables),
        provenance=Provenance.of(corpus, settings, {"reader study": features.spec, "topics": topics.encoder}),
        model=Predictor(model, card, runtime.encoder),
        predictions=prediction_table(design, predictions),
        skipped=skipped,
        topics=topics,
        joined=joined,
        comparison=comparison,
    )


def _predict(inputs: Inputs, names: Sequence[str], earlier: Predictions) -> Predictions:
    merged = {task: dict(named) for task, named in earlier.items()}
    for name in dict.fromkeys(names):
        for task, named in import_module(f"{models.__name__}.{name}").predict(inputs).items():
            merged.setdefault(task, {}).update(named)
    return merged
