"""The audit of someone else's classifier, from its predictions alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.frames import Tables, estimated, from_rows
from emobias.corpus.schema import Layer
from emobias.corpus.tables import Corpus
from emobias.curation.labels import label_matrix, labelled_layers
from emobias.curation.majority import majority_labels
from emobias.encoders import hub
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.label_model import LayerModel
from emobias.inference.topic_rule import OUTLIER
from emobias.settings import OutsideSettings
from emobias.topics.association import against_topic, npmi
from emobias.topics.examples import example_table
from emobias.topics.labelled import Labelled, labelled_texts
from emobias.topics.scores import TextBootstrap, f1_terms
from emobias.topics.topics import Topics
from emobias.topics.verdict import gives_one_answer

WORST_EXAMPLES = 10


@dataclass(frozen=True)
class OutsideAudit(Tables):
    scores: pl.DataFrame
    topics: pl.DataFrame
    examples: pl.DataFrame


def audit_outside(corpus: Corpus, topics: Topics, settings: OutsideSettings, seed: int) -> dict[str, OutsideAudit]:
    """Of each column of predictions, and of the model that the settings name."""
    names, audits = [layer.name for layer in corpus.schema.layers], {}
    if settings.layer not in (None, *names):
        raise EmobiasError(f"outside.layer is '{settings.layer}', but {corpus.name} has the layers {', '.join(names)}.")
    for layer in labelled_layers(corpus):
        if audit := audit_column(corpus, layer, topics, seed):
            audits[f"the column of predictions for {layer.name}"] = audit
        if settings.model and layer.name == (settings.layer or names[0]):
            predicted = predict_with_model(
                labelled_texts(corpus, layer, topics, seed), settings.model, settings.classes
            )
            audits[f"{settings.model} on {layer.name}"] = audit_predictions(*predicted, seed)
    return audits


def audit_model(tested: Corpus, model: LayerModel, topics: Topics, encoder: Encoder, seed: int) -> OutsideAudit | None:
    """Of our own classifier, on labels that it never saw."""
    layer = next(one for one in tested.schema.layers if one.name == model.layer.name)
    if not len(data := labelled_texts(tested, layer, topics, seed)):
        return None
    predicted = np.zeros_like(data.targets)
    predicted[:, [*map(layer.classes.index, model.layer.classes)]] = model(
        data.texts.tolist(), data.topics_by_rule, encoder
    )[1]
    return audit_predictions(data, predicted, seed)


def audit_column(corpus: Corpus, layer: Layer, topics: Topics, seed: int) -> OutsideAudit | None:
    """Of the predictions that came with the corpus, if a labelled text has one."""
    # A class that is only predicted counts as a mistake.
    said = corpus.predictions.filter(layer=layer.name)["classes"].explode().drop_nulls()
    layer = layer.model_copy(update={"classes": (*layer.classes, *sorted(set(said) - set(layer.classes)))})
    data = labelled_texts(corpus, layer, topics, seed)
    ids, predicted = label_matrix(majority_labels(corpus.predictions, layer), layer)
    if not len(both := np.intersect1d(ids, data.text_ids)):
        return None
    return audit_predictions(data[np.isin(data.text_ids, both)], predicted[np.isin(ids, both)], seed)


def audit_predictions(data: Labelled, predicted: np.ndarray, seed: int = 0) -> OutsideAudit:
    """`predicted` is true or false for each of the texts × classes of `data`."""
    overall = {"overall": TextBootstrap.of(data, seed).f1(predicted)}
    data, predicted = data[data.topics != OUTLIER], predicted[data.topics != OUTLIER]
    if not len(data):
        return OutsideAudit(
            from_rows([{"measure": "overall", **estimated(overall["overall"])}]), pl.DataFrame(), pl.DataFrame()
        )
    bootstrap, terms = TextBootstrap.of(data, seed), f1_terms(data.targets, predicted)
    measures = overall | bootstrap.by_side(terms, against_topic(data))
    if gives_one_answer(predicted):
        measures["shortcut"] = replace(measures["shortcut"], reason="It gives every text the same answer.")
    # The worst mistakes are those where it said what the topic suggests, and the truth was what the topic doesn't.
    lean = (npmi(data.membership, data.targets)[data.topics] * (1.0 * predicted - data.targets)).sum(axis=1)
    wrong = np.flatnonzero((predicted != data.targets).any(axis=1))
    ranked = pl.DataFrame({"row": wrong, "topic": data.topics[wrong], "lean": lean[wrong]}).sort(
        "lean", descending=True, maintain_order=True
    )
    worst = ranked.filter(pl.int_range(pl.len()).over("topic") < 2)["row"].head(WORST_EXAMPLES).to_numpy()
    return OutsideAudit(
        scores=from_rows({"measure": name, **estimated(draws)} for name, draws in measures.items()),
        topics=from_rows(
            {
                "topic": int(topic),
                "texts": int((data.topics == topic).sum()),
                **estimated(bootstrap.pooled(terms, data.topics == topic)),
            }
            for topic in np.unique(data.topics)
        ),
        examples=example_table(data[worst], {"predicted": predicted[worst]}),
    )


def predict_with_model(data: Labelled, model: str, renames: Mapping[str, str]) -> tuple[Labelled, np.ndarray]:
    """Scores a Hugging Face classifier only on the classes that it shares with the corpus, and on their texts."""
    from transformers import AutoConfig

    from emobias.encoders.transformer import classify

    spec = hub.pin(EncoderSpec(model=model))
    names = [name for _, name in sorted(hub.load(AutoConfig, spec).id2label.items())]
    meant = {_plain(name): _plain(meaning) for name, meaning in renames.items()}
    matches = np.equal.outer(
        [meant.get(_plain(name), _plain(name)) for name in names], [_plain(name) for name in data.layer.classes]
    )
    shared = matches.sum(axis=0) > 0
    if shared.sum() < (1 if data.layer.multi_label else 2):
        raise EmobiasError(
            f"{model} has the classes {', '.join(names)}, and the layer '{data.layer.name}' has "
            f"{', '.join(data.layer.classes)}. Map them in outside.classes, or name another outside.layer."
        )
    data = data.with_classes(list(compress(data.layer.classes, shared)))
    probabilities = classify(spec, data.texts.tolist()) @ matches[:, shared]
    if data.layer.multi_label:
        return data, probabilities >= 0.5
    return data, probabilities.argmax(axis=1)[:, None] == np.arange(shared.sum())


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name
