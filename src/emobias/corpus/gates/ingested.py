"""What must hold of a corpus as it was read."""

from collections.abc import Iterator

import polars as pl

from emobias.corpus.gates.rules import Rule
from emobias.corpus.tables import Corpus

LITERAL = "An id such as NA is a blank, unless you pass --literal NA."


def corpus_rules(corpus: Corpus) -> Iterator[Rule]:
    schema, texts, ratings = corpus.schema, corpus.texts, corpus.ratings
    file = {table: corpus.origin.files.get(table, table) for table in ("texts", "ratings", "labels")}
    yield Rule(
        file["texts"],
        schema.text_column,
        _has_words(texts["text"]),
        1,
        1,
        "an empty text",
        "Fill them in or remove them.",
        texts["row"],
    )
    repeated = texts["key"].is_duplicated() & texts["key"].is_not_null()
    yield Rule(
        file["texts"],
        "text id",
        repeated,
        0,
        0,
        "an id that another text has too",
        "Give each text its own id.",
        texts["row"],
    )
    for name, table in (("ratings", ratings), ("labels", corpus.labels)):
        if len(table):
            remedy = f"Add their texts to {file['texts']}, or remove them. {LITERAL}"
            yield Rule(
                file[name],
                schema.text_column,
                table["text_id"],
                0,
                len(texts) - 1,
                "no text to join to",
                remedy,
                table["row"],
            )
    if len(ratings):
        reader, last = schema.reader_column or "reader", len(corpus.readers) - 1
        yield Rule(
            file["ratings"],
            reader,
            ratings["reader_id"],
            0,
            max(last, 0),
            "no reader",
            f"Say whose ratings they are, or remove them. {LITERAL}",
            ratings["row"],
        )
    for dimension, column in zip(schema.dimensions, corpus.rating_values().T, strict=False):
        scale = f"a rating outside {dimension.low:g} to {dimension.high:g}"
        remedy = (
            "Correct them, name a code for no answer with --missing, or declare the real scale with --rating "
            "COL=LOW:HIGH."
        )
        yield Rule(
            file["ratings"],
            dimension.name,
            pl.Series(column),
            dimension.low,
            dimension.high,
            scale,
            remedy,
            ratings["row"],
            may_be_missing=True,
        )
    yield from translation_rules(corpus)


def translation_rules(corpus: Corpus) -> Iterator[Rule]:
    for language in corpus.languages[1:]:
        own = corpus.translations.filter(language=language).select("text_id", "text")
        translated = corpus.texts.select("text_id", "row").join(own, on="text_id", how="left")
        file = corpus.origin.files.get("translations", corpus.origin.files.get("texts", "translations"))
        remedy = "Fill in the gaps, or leave that language out."
        yield Rule(
            file,
            f"translation into {language}",
            _has_words(translated["text"]),
            1,
            1,
            "no translation",
            remedy,
            translated["row"],
        )


def _has_words(texts: pl.Series) -> pl.Series:
    return texts.str.contains(r"\S")
