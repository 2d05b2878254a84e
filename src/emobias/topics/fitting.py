"""The classifier that is registered: refitted on every text, with the mitigation that validation favoured."""

import numpy as np

from emobias.core.validation import Validation
from emobias.corpus.tables import Corpus
from emobias.encoders.defaults import sentence_spec
from emobias.encoders.familiarity import fit_familiarity, sample_for_familiarity
from emobias.encoders.spec import Encoder
from emobias.inference.decision import Decision
from emobias.inference.label_model import FamiliarTexts, LayerModel
from emobias.inference.scorers import ProbeScorer
from emobias.inference.words import remove_words
from emobias.topics.classifier import Classifier
from emobias.topics.classifiers.datasets import Partition
from emobias.topics.decision import fit_decision, majority
from emobias.topics.labelled import PARTS, Labelled
from emobias.topics.mitigation import BASELINE, Mitigation
from emobias.topics.scores import TextBootstrap
from emobias.topics.topics import Topics
from emobias.topics.training import dataset_for


def why_no_classifier(data: Labelled) -> str | None:
    if len(np.unique(data.parts)) < PARTS or len(np.unique(data.targets, axis=0)) < 2:
        return f"A classifier for '{data.layer.name}' needs at least {PARTS} different texts, and two different labels."
    return None


def fit_layer(
    data: Labelled, topics: Topics, classifier: Classifier, mitigation: Mitigation = BASELINE, seed: int = 0
) -> tuple[LayerModel, Validation]:
    """Outliers take part. Probabilities are calibrated, and the model validated, on scores from out of fold."""
    dataset = dataset_for(data, mitigation, topics.words, seed)

    def partition(validating: np.ndarray, rotation: int) -> Partition:
        train, validation = np.flatnonzero(~validating), np.flatnonzero(validating)
        return Partition(train, validation, validation, mitigation.weights(data[train]), rotation)

    partitions = [partition(data.parts == part, part) for part in range(classifier.rotations)]
    everything = partition(np.zeros(len(data), dtype=bool), 0)
    classifier.announce(dataset, [*partitions, everything], 1)
    outcomes = classifier.outcomes(dataset, partitions)
    held = data[np.concatenate([partition.validation for partition in partitions])]
    scores = np.concatenate([outcome.scores for outcome in outcomes])

    def decision_on(rows: np.ndarray) -> Decision:
        decision = fit_decision(scores[rows], held.targets[rows], data.layer.multi_label)
        return mitigation.corrected(decision, data[~np.isin(data.copies, held.copies[~rows])])

    # Thresholds that were judged on their own texts would let pure noise beat the majority class.
    labels, turns = np.empty_like(held.targets), np.unique(held.copies, return_inverse=True)[1] % PARTS
    for turn in np.unique(turns):
        labels[turns == turn] = decision_on(turns != turn)(scores[turns == turn], held.topics_by_rule[turns == turn])[1]

    bootstrap = TextBootstrap.of(held, seed)
    trivial = bootstrap.f1(majority(held.targets, data.layer.multi_label)[None])
    validation = Validation.of("micro-F1", bootstrap.f1(labels), "the majority class", trivial)

    setting = float(np.median([outcome.setting for outcome in outcomes]))
    scorer, decision = classifier.refit(dataset, everything, setting), decision_on(turns >= 0)
    return LayerModel(data.layer, mitigation.removed_words(topics.words), scorer, decision), validation


def fit_familiar_texts(
    corpus: Corpus, model: LayerModel, topics: Topics, encoder: Encoder, seed: int
) -> FamiliarTexts | None:
    """A fine-tuned classifier has no vectors to share, so the topics' stand in."""
    if isinstance(model.scorer, ProbeScorer):
        spec, removed = model.scorer.encoder, model.removed_words
    else:
        spec, removed = topics.rule.encoder if topics.rule else sentence_spec(corpus.schema.language), ()
    distinct = sorted(set(remove_words(corpus.texts_in(), removed)))
    sample = [distinct[place] for place in sample_for_familiarity(len(distinct), seed)]
    familiarity = fit_familiarity(encoder(spec, sample), spec)
    return FamiliarTexts(spec, removed, familiarity) if familiarity else None
