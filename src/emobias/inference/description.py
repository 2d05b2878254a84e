"""A model's card as Markdown, for its folder and for the registry."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from emobias.core.estimates import Estimate
from emobias.encoders.given import OWN_VECTORS
from emobias.inference.card import Card, Score
from emobias.inference.reader_model import ReaderModel
from emobias.inference.saved import Model

CAUTION = (
    "A prediction is a guess about a kind of reader or text, and says nothing sure about what a person feels. "
    "Don't use it to judge or target individuals. It holds only for texts and readers like those it was trained on."
)
OF_READERS = (
    "A reader without a history gets the prediction for a typical reader; `history_texts` says how much was used.",
    "It holds no reader's id or single answer. Someone who has a text can tell whether it was trained on.",
)
PORT = 5001


def model_card(model: Model, card: Card) -> str:
    of_readers = isinstance(model, ReaderModel)
    what = (
        "each reader's own answers, from a text and the reader's earlier answers" if of_readers else "a text's labels"
    )
    sections = {
        f"# {_code(card.corpus)}: {'readers' if of_readers else 'labels'}": [f"It predicts {what}."],
        "## Data": _data(model, card),
        "## Scores": _scores(card),
        "## Limits": (f"- {limit}" for limit in _limits(model, card)),
        "## A request": _request(model),
    }
    return "\n".join(line for title, lines in sections.items() for line in (title, "", *lines, ""))


def _encoders(model: Model) -> list[Any]:
    if isinstance(model, ReaderModel):
        return [model.encoder, *(view.spec for view in model.other_views)]
    return [layer.scorer.encoder for layer in model.layers]


def _data(model: Model, card: Card) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {name}" for name, count in (card.counts or {"texts": card.texts}).items() if count)
    yield f"- Trained on {'the simulated corpus ' * card.origin.simulated}{_code(card.corpus)}: {counts}."
    if card.origin.citation:
        yield f"- {card.origin.citation}. {card.origin.terms or ''}"
    if card.origin.dropped:
        yield f"- Left out: {'; '.join(f'{count:,} as {_code(why)}' for why, count in card.origin.dropped.items())}."
    layers = model.schema.voted if isinstance(model, ReaderModel) else [one.layer for one in model.layers]
    for one in model.schema.dimensions if isinstance(model, ReaderModel) else ():
        yield f"- {_code(one.name)}: a rating from {one.low:g} to {one.high:g}."
    for layer in layers:
        classes = ", ".join(map(_code, layer.classes))
        yield f"- {_code(layer.name)}: {'any' if layer.multi_label else 'one'} of {classes}."
    encoders = ("your own vectors" if one == OWN_VECTORS else _code(one.model) for one in _encoders(model))
    yield f"- Language {_code(model.schema.language)}, read through {' and '.join(dict.fromkeys(encoders))}."


def _scores(card: Card) -> Iterator[str]:
    for name, one in card.validation.items():
        if scores := card.scores.get(name):
            yield from (f"{_code(name)}, on held-out data, with 95% intervals:", "", *_table(scores), "")
        said = one.shortfall or (
            f"validation {one.measure} {one.score:.1f}, where {one.baseline} has {one.baseline_score:.1f}: a lead "
            f"of {one.lead}."
        )
        yield from (f"Promotion rests on {_code(name)}: {said}", "")


def _table(scores: Sequence[Score]) -> Iterator[str]:
    cells = {(one.of, one.measure): one.estimate for one in scores}
    rows, measures = (list(dict.fromkeys(side)) for side in zip(*cells, strict=True))
    yield from (f"| | {' | '.join(measures)} |", "|---" * (len(measures) + 1) + "|")
    for row in rows:
        found = ((cells.get((row, measure)), "%" in measure) for measure in measures)
        shown = (
            format(one, ".1f" if percent else ".3f") if isinstance(one, Estimate) else "not measured"
            for one, percent in found
        )
        yield f"| {row} | {' | '.join(shown)} |"


def _limits(model: Model, card: Card) -> Iterator[str]:
    yield CAUTION
    yield from ["Its data is simulated, so its scores say nothing of real readers."] * card.origin.simulated
    for layer, verdict in card.results.get("verdict", {}).items():
        if verdict["biased"] is None:
            said = f"no verdict on topics. {verdict['reason']}"
        else:
            cost = Estimate(verdict["value"], verdict["low"], verdict["high"])
            said = f"without mitigation, a new topic itself costs {cost} points of F1."
        yield f"{_code(layer)}: {said} This model is `{verdict['mitigation']}`."
    if (first := _encoders(model)[0]) != OWN_VECTORS:
        yield f"It reads a text's first {first.max_tokens} tokens at most."
    yield "`text_unfamiliar` marks a text that is unlike the training texts. The scores don't hold for those."
    yield from OF_READERS if isinstance(model, ReaderModel) else ()


def _request(model: Model) -> Iterator[str]:
    schema = model.schema
    records: list[dict[str, Any]] = [{schema.text_column: "We won the cup."}]
    if isinstance(model, ReaderModel):
        answers: dict[str, Any] = {one.name: one.high for one in schema.dimensions}
        answers |= {layer.name: layer.classes[0] for layer in schema.voted}
        own = {"vector": [0] * model.vector_width} if model.encoder == OWN_VECTORS else {}
        records.insert(0, {schema.text_column: "The parcel came early."} | answers)
        records = [{schema.reader_column or "reader": "someone"} | record | own for record in records]
        yield from ("Rows with answers are the reader's history, and the others are predicted.", "")
    yield from (
        f"With `mlflow models serve -m MODEL --env-manager local -p {PORT}` running, where MODEL is its folder or URI:",
        "",
        "```sh",
        f"curl -s http://127.0.0.1:{PORT}/invocations -H 'Content-Type: application/json' --data-binary @- <<'JSON'",
        # On one line of a quoted here-document, no name can become a command.
        json.dumps({"dataframe_records": records}, ensure_ascii=False, separators=(",", ":")),
        "JSON",
        "```",
    )


def _code(name: str) -> str:
    return f"`{' '.join(name.replace('`', chr(39)).split())}`"
