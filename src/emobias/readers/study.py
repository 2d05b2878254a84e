"""The reader study: from a corpus to its result."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
import polars as pl

from emobias.core.frames import estimate_in
from emobias.core.results import Result, in_words
from emobias.corpus.tables import Corpus
from emobias.curation.description import answers_hash
from emobias.curation.study import CurationTables
from emobias.encoders.given import encoder_of
from emobias.encoders.provenance import Provenance
from emobias.encoders.runtime import Runtime
from emobias.inference.card import Card
from emobias.inference.predictor import Predictor
from emobias.inference.topic_rule import OUTLIER
from emobias.readers import models
from emobias.readers.design import Design
from emobias.readers.features import Features
from emobias.readers.grid import ScenarioGrid
from emobias.readers.inputs import Inputs
from emobias.readers.joined import Joined, join_studies
from emobias.readers.measures import F1, LOG_LOSS, R2, Predictions
from emobias.readers.metrics import card_scores, reader_metrics
from emobias.readers.outside import OUTSIDE, outside_predictions
from emobias.readers.predictions import prediction_table
from emobias.readers.profile.bases import fit_bases
from emobias.readers.profile.evaluation import PROFILE
from emobias.readers.profile.final import fit_reader_model
from emobias.readers.scores import ONLY_VOTES
from emobias.readers.splits import LEFT_OUT, TEST
from emobias.readers.studied import studied, why_skipped
from emobias.readers.summary import ReaderTables, summarise, validate
from emobias.readers.variants import Comparison, compare_variants
from emobias.settings import StudySettings
from emobias.text_model.basis import Encoded
from emobias.text_model.vectors import other_views
from emobias.topics.topics import Topics

SECTIONS = "translate", "readers", "networks", "topics", "report"
NO_GRID = "The paper's networks aren't trained at quick effort, or with readers.grid false."


@dataclass(frozen=True)
class SplitSummary:
    tested: str | None = None
    """The part of the user's own split that is scored. None for the paper's split."""
    dev_is_from_train: bool = False
    grouped: bool = False
    left_out: int = 0
    """The answers that were taken out of training, for sharing a group with a later part."""
    shared_texts: int = 0
    """The tested texts that are in training too."""
    known_readers: bool = False

    @classmethod
    def of(cls, corpus: Corpus, design: Design) -> "SplitSummary":
        if (own := design.own_split) is None:
            return cls(grouped=not corpus.groups.is_empty())
        fold, texts = design.folds_of(0)[-1], design.originals[design.ratings.texts]
        shared = len(np.intersect1d(texts[fold.test], texts[fold.learned]))
        return cls(
            own.tested,
            own.dev_is_from_train,
            not corpus.groups.is_empty(),
            int((own.parts == LEFT_OUT).sum()),
            shared,
            design.known_readers,
        )


PAPERS_SPLIT = SplitSummary()


@dataclass(frozen=True, eq=False, repr=False)
class ReaderStudy(ReaderTables, Result):
    """Whether it matters who reads a text. Scores are on answers that training never saw, and R² and F1 in percent."""

    provenance: Provenance
    model: Predictor
    """The profile model, fitted on all the answers but those that the user's own split tests on."""
    predictions: pl.LazyFrame
    """Every held-out prediction, as a lazy frame."""
    skipped: dict[str, str]
    """What wasn't studied, and why."""
    topics: Topics
    joined: Joined | None
    """Readers and topics together, if the texts have topics."""
    comparison: Comparison | None
    """Other encoders and languages, if the settings ask for them."""
    split: SplitSummary = PAPERS_SPLIT
    curation: CurationTables | None = None

    def why_absent(self, scenario: str, task: str) -> str:
        if task == LOG_LOSS and task not in self.scores["task"]:
            return ONLY_VOTES
        return self.skipped.get(scenario) or (task == F1 and self.skipped.get(task)) or NO_GRID

    def headline(self) -> tuple[str, dict[str, str]]:
        figures = {"agreement (alpha)": in_words(estimate_in(self.agreement, dimension=None), 2)}
        figures |= {f"R² of {name}": in_words(one) for name, one in self.r2.items() if name in self.scores["scenario"]}
        figures |= {
            "gain from a history": in_words(self.gain),
            f"lead over {self.baseline or 'the baselines'}": in_words(self.lead),
        }
        if self.model.reader_model.schema.voted:
            figures |= {
                f"{name} of PROFILE": in_words(own[PROFILE], 3)
                for name, own in (("error", self.error), ("log loss", self.log_loss))
            }
        return f"Reader study of {self.provenance.title}", figures


def study_readers(
    corpus: Corpus,
    features: Features,
    grid: ScenarioGrid,
    topics: Topics,
    settings: StudySettings,
    runtime: Runtime,
    flagged: Sequence[int] = (),
) -> ReaderStudy:
    """`flagged` are the readers whose answers seem to ignore the text."""
    design, own = features.design(corpus), settings.readers
    inputs, own_split = Inputs(design, features, settings, runtime), design.own_split
    comparison = compare_variants(corpus, inputs)
    views = other_views(corpus, features.spec, own)
    encoded = Encoded.of(corpus, features.spec, features.vectors, views, runtime.encoder)
    # These come first, so that their memory isn't needed beside the predictions.
    model = fit_reader_model(corpus, encoded, settings.seed, own_split.parts < TEST if own_split else None)
    inputs = replace(inputs, bases=fit_bases(encoded, design))
    has_topics = (topics.of_text[design.ratings.texts] != OUTLIER).any()
    joined = join_studies(design, topics.of_text, inputs.bases[0], runtime.map_small) if has_topics else None
    names = [*["sizes"] * own.grid, *own.studies, "profile", "reader_alone", *["average"] * (not grid.predictions)]
    predictions = _predict(inputs, names, grid.predictions)
    if (outside := outside_predictions(corpus, design)) is not None:
        predictions[R2][OUTSIDE] = outside
    tables = summarise(design, predictions, corpus.demographics, flagged)
    skipped = why_skipped(corpus) | ({} if own.grid else {"grid": NO_GRID})
    answers = "answers" if design.columns.layers else "ratings"
    card = Card(
        corpus=corpus.name,
        texts=len(corpus.texts),
        origin=corpus.origin,
        data_hash=answers_hash(corpus, studied(corpus).columns),
        split=_split_in_words(corpus, design, settings),
        validation={answers: validate(design, predictions)},
        results=reader_metrics(tables, skipped),
        counts=corpus.counts,
        scores={answers: card_scores(tables)},
    )
    specs = {"reader study": features.spec} | {
        f"reader model, {'last part' if view.last_part else 'whole text'}": view.spec for view in views
    }
    return ReaderStudy(
        **vars(tables),
        provenance=Provenance.of(corpus, settings, specs | {"topics": topics.encoder}, *SECTIONS),
        model=Predictor(model, card, encoder_of(corpus, runtime.encoder)),
        predictions=prediction_table(design, predictions),
        skipped=skipped,
        topics=topics,
        joined=joined,
        comparison=comparison,
        split=SplitSummary.of(corpus, design),
    )


def _split_in_words(corpus: Corpus, design: Design, settings: StudySettings) -> str:
    """The same for two models only if they were validated on the same rows."""
    if own := design.own_split:
        return f"seed {settings.seed}, your own split {zlib.crc32(own.parts.tobytes()):x}"
    groups, readers = f", groups {zlib.crc32(design.groups.tobytes()):x}" * bool(len(corpus.groups)), settings.readers
    return f"seed {settings.seed}, {readers.folds} folds, {readers.repeats or 'automatic'} repeats{groups}"


def _predict(inputs: Inputs, names: Sequence[str], earlier: Predictions) -> Predictions:
    merged = {task: dict(named) for task, named in earlier.items()}
    for name in dict.fromkeys(names):
        for task, named in import_module(f"{models.__name__}.{name}").predict(inputs).items():
            merged.setdefault(task, {}).update(named)
    return merged
