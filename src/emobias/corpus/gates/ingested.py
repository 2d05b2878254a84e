"""What must hold of a corpus as it was read."""

from collections.abc import Iterator

import polars as pl

from emobias.corpus.gates.rules import Place, Rule
from emobias.corpus.tables import Corpus, starts_a_run

LITERAL = "An id such as NA is a blank, unless you pass --literal NA."
OFF_THE_SCALE = (
    "Correct them, name a code for no answer with --missing, or declare the real scale with --rating COL=LOW:HIGH."
)
FILL_THE_GAPS = "Fill in the gaps, or leave that language out."


def corpus_rules(corpus: Corpus) -> Iterator[Rule]:
    schema, texts = corpus.schema, corpus.texts
    file = corpus.origin.files.get("texts", "texts")
    of_texts = Place(file, texts["row"])
    yield of_texts.holds(schema.text_column, _has_words(texts["text"]), "an empty text", "Fill them in or remove them.")
    unique = texts["key"].is_unique() | texts["key"].is_null()
    yield of_texts.holds("text id", unique, "an id that another text has too", "Give each text its own id.")
    for kind, is_kind in (("ratings", corpus.is_rating), ("labels", ~corpus.is_rating)):
        rows = corpus.answers.lazy().filter(is_kind).filter(starts_a_run("reader_id", "text_id", "row")).collect()
        place = Place(corpus.origin.files.get(kind, kind), rows["row"])
        if len(rows):
            remedy = f"Add their texts to {file}, or remove them. {LITERAL}"
            yield place.within(schema.text_column, rows["text_id"], (0, len(texts) - 1), "no text to join to", remedy)
        if len(rows) and kind == "ratings":
            remedy, ids = f"Say whose ratings they are, or remove them. {LITERAL}", (0, max(len(corpus.readers) - 1, 0))
            yield place.within(schema.reader_column or "reader", rows["reader_id"], ids, "no reader", remedy)
    for dimension in schema.dimensions:
        given, scale = corpus.answers.filter(question=dimension.name), (dimension.low, dimension.high)
        fault = f"a rating outside {dimension.low:g} to {dimension.high:g}"
        place = Place(corpus.origin.files.get("ratings", "ratings"), given["row"])
        yield place.within(dimension.name, given["value"], scale, fault, OFF_THE_SCALE)
    yield from translation_rules(corpus)


def translation_rules(corpus: Corpus) -> Iterator[Rule]:
    for language in corpus.languages[1:]:
        own = corpus.translations.filter(language=language).select("text_id", "text")
        translated = corpus.texts.select("text_id", "row").join(own, on="text_id", how="left")
        file = corpus.origin.files.get("translations", corpus.origin.files.get("texts", "translations"))
        yield Place(file, translated["row"]).holds(
            f"translation into {language}", _has_words(translated["text"]), "no translation", FILL_THE_GAPS
        )


def _has_words(texts: pl.Series) -> pl.Series:
    return texts.str.contains(r"\S")
