"""Training on one corpus and testing on another: the question that the paper leaves open."""

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimated, from_rows
from emobias.corpus.tables import Corpus
from emobias.curation.labels import labelled_layers
from emobias.encoders.runtime import Runtime
from emobias.inference.topic_rule import OUTLIER
from emobias.settings import StudySettings
from emobias.topics.classifier import classifier_for
from emobias.topics.decision import majority
from emobias.topics.fitting import fit_layer
from emobias.topics.labelled import Labelled, labelled_texts
from emobias.topics.mitigation import BASELINE
from emobias.topics.mitigations import mitigations_in
from emobias.topics.scores import TextBootstrap
from emobias.topics.topics import Topics
from emobias.topics.training import MAJORITY

# Each corpus has its own mix of leftovers under this name.
NOT_COMPARABLE = "other"


def transfer(
    source: tuple[Corpus, Topics], target: tuple[Corpus, Topics], layer: str, settings: StudySettings, runtime: Runtime
) -> pl.DataFrame:
    """Micro-F1 over the shared classes, and each method's difference from the baseline and from the majority."""
    (corpus, topics), encoder, seed = source, runtime.encoder, settings.seed
    train, test = (_labelled(*side, layer, seed) for side in (source, target))
    classifier = classifier_for(corpus.schema, settings.audit, runtime)
    mitigations = mitigations_in(settings.audit) if topics.names else []
    shared = sorted(set(train.layer.classes) & set(test.layer.classes) - {NOT_COMPARABLE})
    if len(shared) < 2:
        raise EmobiasError(f"The two corpora share {len(shared)} classes of '{train.layer.name}'; a transfer needs 2.")
    train, test = (data.with_classes(shared) for data in (train, test))
    seen = set(train.texts)
    test = test[np.array([text not in seen for text in test.texts], dtype=bool)]
    if not len(test):
        raise EmobiasError(
            "Every text of the test corpus is in the training corpus too, so there is nothing to test on."
        )
    texts, bootstrap = test.texts.tolist(), TextBootstrap.of(test, seed)
    assigned = topics.rule(texts, encoder) if topics.rule else np.full(len(test), OUTLIER)
    draws = {MAJORITY: bootstrap.f1(majority(train.targets, train.layer.multi_label)[None])}
    for mitigation in (BASELINE, *mitigations):
        model, _ = fit_layer(train, topics, classifier, mitigation, seed)
        draws[mitigation] = bootstrap.f1(model(texts, assigned, encoder)[1])
    return from_rows(
        {
            "method": method.name,
            "strength": float(method.strength),
            "measure": measure,
            **estimated(values),
            "texts": len(test),
            "classes": shared,
        }
        for method, f1 in draws.items()
        for measure, values in (
            ("f1", f1),
            ("difference", f1 - draws[BASELINE]),
            ("over_majority", f1 - draws[MAJORITY]),
        )
    )


def _labelled(corpus: Corpus, topics: Topics, name: str, seed: int) -> Labelled:
    for layer in labelled_layers(corpus):
        if layer.name == name:
            return labelled_texts(corpus, layer, topics, seed)
    raise EmobiasError(
        f"The corpus {corpus.name} has no layer '{name}'. Name one that both have in the transfer's `layer`."
    )
