"""Gold and the screen as the user's tables, under the file's own names."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from emobias.core.grouping import group_sums, ratio
from emobias.corpus.schema import Dimension, Layer
from emobias.corpus.tables import Corpus
from emobias.curation.careless import answers_and_texts
from emobias.curation.gold import label_gold, rating_gold
from emobias.curation.majority import majority_labels
from emobias.curation.weighing import Fitted, Weighed, by_readers_alone, pace_of
from emobias.files.dropped_readers import FLAG, TOO_FEW
from emobias.inference.label_model import CLASS_SEPARATOR, class_lists

DECIMALS = 4


def text_columns(corpus: Corpus) -> list[pl.Series]:
    """The user's ids, if the texts have any, and the texts."""
    schema, file = corpus.schema, corpus.schema.training_file
    name = next(
        one for one in (file.text_id, file.texts_file_id, "text_id", "id") if one not in (None, schema.text_column)
    )
    return [corpus.texts["key"].alias(str(name))] * bool(corpus.texts["key"].count()) + [
        corpus.texts["text"].alias(schema.text_column)
    ]


def in_file_order(corpus: Corpus, table: pl.DataFrame) -> pl.DataFrame:
    """`table` has a row for each text."""
    return table[np.argsort(corpus.texts["row"].to_numpy(), kind="stable")]


def gold_frame(corpus: Corpus, weighed: Weighed) -> pl.DataFrame:
    columns, gains, readers = text_columns(corpus), np.zeros(len(corpus.texts)), np.zeros(len(corpus.texts))
    alone = by_readers_alone(corpus)
    for question in corpus.schema.asked:
        name = question.name
        if name in weighed.questions:
            own, gain = _columns(question, weighed.questions[name])
            gains += gain / (gain.mean() or 1)
        else:
            assert isinstance(question, Layer)
            own = _own_labels(corpus, question)
        if weighed is not alone:
            own["gold_without_text"] = (
                _columns(question, alone.questions[name])[0]["gold"] if name in alone.questions else own["gold"]
            )
        readers += own["readers"].to_numpy()
        columns += [values.alias(f"{name}_{suffix}") for suffix, values in own.items()]
    # Rounded, so that the order of equal texts doesn't hang on a rounding error.
    places = np.argsort(np.lexsort((readers, -pl.Series(gains).round_sig_figs(6).to_numpy())))
    parts = [parts_of_texts(corpus)] if len(corpus.split) else []
    return in_file_order(corpus, side_by_side([*columns, pl.Series("send_back", places + 1), *parts]))


def parts_of_texts(corpus: Corpus) -> pl.Series:
    """Of the user's split. A text whose answers are in several parts is in the last of them."""
    parts = corpus.split.group_by("text_id").agg(pl.col("part").cast(pl.Enum(["train", "dev", "test"])).max())
    return corpus.texts.join(parts, "text_id", "left", maintain_order="left")["part"].cast(pl.String).fill_null("train")


def _columns(question: Dimension | Layer, fitted: list[Fitted]) -> tuple[dict[str, pl.Series], np.ndarray]:
    readers = pl.Series(fitted[0].choice.counts)
    if isinstance(question, Dimension):
        rating = rating_gold(question, fitted[0])
        decimals = DECIMALS - min(int(np.log10(question.high - question.low or 1)), 0)
        value, low, high = (_numbers(one, decimals) for one in (rating.value, rating.low, rating.high))
        return {"gold": value, "readers": readers, "low": low, "high": high}, rating.gain
    label = label_gold(question, fitted)
    named = class_lists(label.chosen, question).list.join(CLASS_SEPARATOR).set(readers == 0, None)
    columns = {"gold": named, "readers": readers}
    if not question.multi_label:
        columns["votes"] = pl.Series((label.votes * label.chosen).sum(axis=1).astype(int))
    shares = zip(question.classes, label.probabilities.T, strict=True)
    return columns | {f"probability_{name}": _numbers(own) for name, own in shares}, label.gain


def _own_labels(corpus: Corpus, layer: Layer) -> dict[str, pl.Series]:
    """With one opinion of a text, nothing says how sure it is."""
    labels = corpus.texts.join(majority_labels(corpus.votes, layer), "text_id", "left", maintain_order="left")[
        "classes"
    ]
    readers = np.bincount(corpus.votes.filter(layer=layer.name)["text_id"].to_numpy(), minlength=len(labels))
    unknown = {f"probability_{name}": _numbers(np.full(len(labels), np.nan)) for name in layer.classes}
    return {"gold": labels.list.join(CLASS_SEPARATOR), "readers": pl.Series(readers)} | unknown


def screen_frame(corpus: Corpus, weighed: Weighed) -> pl.DataFrame:
    """By `reader_id`."""
    found, count = weighed.screening, len(corpus.readers)
    fitted = [one for own in weighed.questions.values() for one in own]
    answered = corpus.answers.drop_nulls("reader_id").select("reader_id", "text_id").unique()["reader_id"].to_numpy()
    columns = [
        corpus.readers["reader"].alias(corpus.schema.reader_column or "reader"),
        pl.Series("texts", np.bincount(answered, minlength=count)),
        pl.Series("careless", found.careless).fill_nan(None).round_sig_figs(DECIMALS),
        pl.Series(FLAG, np.where(np.isnan(found.careless), TOO_FEW, found.reasons).tolist(), pl.String).replace(
            "", None
        ),
        _numbers(_agreement(fitted, count)).alias("agreement"),
        *[_numbers(pace_of(corpus)).alias("pace")] * bool(len(corpus.times)),
    ]
    for name, own in weighed.questions.items():
        given = answers_and_texts([own[0].choice], count)[0] > 0
        columns += [
            _numbers(np.where(given, offsets[:count], np.nan)).alias(f"{name}_offset{suffix}")
            for suffix, offsets in _offsets(own)
        ]
    return side_by_side(columns)


def _offsets(fitted: list[Fitted]) -> Iterator[tuple[str, np.ndarray]]:
    each = [
        one.fit.offsets if one.fit else np.zeros((one.choice.answers.reader_count, one.choice.answers.values.shape[1]))
        for one in fitted
    ]
    if isinstance(question := fitted[0].choice.question, Dimension):
        yield "", each[0][:, 0]
    else:
        by_class = [one[:, 1] for one in each] if question.multi_label else each[0].T
        yield from zip((f"_{name}" for name in question.classes), by_class, strict=True)


def _agreement(fitted: Iterable[Fitted], count: int) -> np.ndarray:
    """Each reader's correlation with the others' consensus, over all the questions."""
    totals = np.zeros((3, count))
    for one in fitted:
        if one.fit:
            answers = one.choice.answers
            size, scale = (
                np.bincount(answers.readers, minlength=answers.reader_count)[:, None],
                answers.values.var(axis=0).sum(),
            )
            own, others = (
                side - ratio(group_sums(answers.readers, side, len(size)), size)[answers.readers]
                for side in (answers.values, one.fit.by_others)
            )
            for total, product in zip(totals, (own * others, own**2, others**2), strict=True):
                total += np.bincount(answers.readers, product.sum(axis=1), len(size))[:count] / scale
    # A consensus that hardly varies is only an echo of the reader's own answers, through the others' offsets.
    varies = (totals[1] > 1e-9) & (totals[2] > 1e-3 * totals[1])
    return ratio(totals[0], np.where(varies, np.sqrt(totals[1] * totals[2]), 0))


def _numbers(values: np.ndarray, decimals: int = DECIMALS) -> pl.Series:
    return pl.Series(np.round(values, decimals) + 0.0).fill_nan(None)  # Adding 0 takes the sign from −0


def side_by_side(columns: list[pl.Series]) -> pl.DataFrame:
    """The user's columns come first, and one that has the name of one of ours gets an underscore."""
    named: dict[str, pl.Series] = {}
    for column in reversed(columns):
        name = column.name
        while name in named:
            name += "_"
        named[name] = column
    return pl.DataFrame(dict(reversed(named.items())))
