"""Corpora rated by individual readers. Each loader keeps only the columns that the study uses."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import polars as pl

from emobias.corpus.assemble import Keyed, pack
from emobias.corpus.schema import PAPER_SCALES, Dimension, Schema

Loaded = tuple[Keyed, Schema, dict[str, str]]

CAWI2_COLUMNS = {
    "sadness": "SMUTEK",
    "anticipation": "OCZEKIWANIE",
    "joy": "RADOŚĆ",
    "fear": "STRACH",
    "surprise": "ZASKOCZENIE",
    "disgust": "WSTRĘT",
    "trust": "ZAUFANIE",
    "anger": "ZŁOŚĆ",
    "arousal": "POBUDZENIE EMOCJONALNE",
    "valence": "ZNAK EMOCJI",
}
CAWI2_LANGUAGES = {
    "text": "pl",
    "text_dutch": "nl",
    "text_french": "fr",
    "text_german": "de",
    "text_italian": "it",
    "text_russian": "ru",
    "text_portuguese": "pt",
    "text_spanish": "es",
}
CLIMATE_QUESTIONS = {
    "0": "sex",
    "2": "birth year",
    "3": "residence",
    "4": "education",
    "13": "left-right",
    "14": "income",
}
CSC_MISSING = ["DATA_EXPIRED", "CONSENT_REVOKED", "nan"]


def read_strings(source: Path | bytes, **options: Any) -> pl.DataFrame:
    return pl.read_csv(source, glob=False, infer_schema=False, row_index_name="row", row_index_offset=2, **options)


def _schema(*dimensions: Dimension, reader_column: str = "reader") -> Schema:
    return Schema(reader_column=reader_column, dimensions=dimensions)


def _demographics(table: pl.DataFrame, reader: str, fields: list[str]) -> pl.DataFrame:
    answers = table.unique(reader, keep="last").unpivot(fields, index=reader, variable_name="field")
    return answers.rename({reader: "reader"})


def cawi2_sample(folder: Path) -> Loaded:
    files = {"texts": "cawi2_selected_texts.csv", "ratings": "cawi2_selected_annotations.csv"}
    with ZipFile(folder / "sample_data.zip") as archive:
        texts, ratings, readers = (
            read_strings(archive.read(name)) for name in (*files.values(), "cawi2_selected_annotators.csv")
        )
    values = pack(*(pl.col(CAWI2_COLUMNS[dimension.name]) for dimension in PAPER_SCALES))
    translations = texts.unpivot(list(CAWI2_LANGUAGES), index="text_id")
    keyed = Keyed(
        texts=texts.select("row", key="text_id", text="text_english"),
        ratings=ratings.select(values, "row", reader="annotator_id", key="text_id"),
        demographics=_demographics(readers, "identyfikator", readers.columns[2:]),
        translations=translations.select(
            key="text_id", language=pl.col("variable").replace(CAWI2_LANGUAGES), text="value"
        ),
    )
    return keyed, _schema(*PAPER_SCALES, reader_column="annotator_id"), files


def climate_brain(folder: Path) -> Loaded:
    files = {"texts": "stories-texts.tsv", "ratings": "stories-events.tsv"}
    texts, events = (read_strings(folder / name, separator="\t") for name in files.values())
    answers = read_strings(folder / "demographic.csv").filter(pl.col("ord").is_in(list(CLIMATE_QUESTIONS)))
    # Q rows repeat the story's ratings. "none" is an untouched slider, which the authors read as the midpoint.
    values = pack(*(pl.col(name).replace("none", "5") for name in ("valence", "arousal")))
    keyed = Keyed(
        texts=texts.select("row", key="code", text="story_EN"),
        ratings=events.filter(pl.col("trial_type") != "Q").select(
            values, "row", reader="participant_id", key="trial_code"
        ),
        demographics=answers.select(
            reader=pl.col("code").str.strip_prefix("ngr"), field=pl.col("ord").replace(CLIMATE_QUESTIONS), value="val"
        ).unique(["reader", "field"], keep="last"),
        translations=texts.select(key="code", language=pl.lit("pl"), text="story_PL"),
    )
    scales = (Dimension(name=name, low=0, high=10) for name in ("valence", "arousal"))
    return keyed, _schema(*scales, reader_column="participant_id"), files


def emobank_pilot(folder: Path) -> Loaded:
    files = {"texts": "movie-review_raw.tsv", "ratings": "movie-review_reader.tsv"}
    texts, sheet = (read_strings(folder / name, separator="\t") for name in files.values())
    header = pl.col("variable").str.strip_chars().str.split("-")
    cells = sheet.unpivot(index="row").select("row", "value", key=header.list.first(), scale=header.list.last())
    ratings = cells.filter(~pl.col("key").str.starts_with("trial")).pivot("scale", index=["row", "key"])
    keyed = Keyed(
        texts=texts.select("row", key=pl.col("id").str.strip_chars(), text="sentence"),
        ratings=ratings.select(pack(*map(pl.col, "VAD")), "row", "key", reader=pl.col("row").cast(pl.String)),
    )
    return keyed, _schema(*(Dimension(name=name, low=1, high=9) for name in ("valence", "arousal", "dominance"))), files


def popquorn(folder: Path) -> Loaded:
    table = read_strings(folder / "raw_data.csv")
    keyed = Keyed(
        texts=table.unique("instance_id", keep="first").select("row", "text", key="instance_id"),
        ratings=table.select(pack(pl.col("offensiveness")), "row", reader="user_id", key="instance_id"),
        demographics=_demographics(table, "user_id", ["gender", "race", "age", "occupation", "education"]),
    )
    schema = _schema(Dimension(name="offensiveness", low=1, high=5), reader_column="user_id")
    return keyed, schema, dict.fromkeys(("texts", "ratings"), "raw_data.csv")


def _csc_part(folder: Path, part: str) -> Keyed:
    """The shared task's "train" or "dev" set."""
    with ZipFile(folder / "data_practice_phase.zip") as archive:
        source = archive.read("CSC/CSC_train.json") if part == "train" else (folder / "CSC_dev.json").read_bytes()
    items = json.loads(source)
    parts = ((item["text"]["context"].strip(), str(item["text"]["response"]).strip()) for item in items.values())
    texts = [
        (row, key, " ".join(own), own[0], part) for row, (key, own) in enumerate(zip(items, parts, strict=True), 1)
    ]
    ratings = [
        (row, key, reader.strip(), str(rating))
        for row, (key, item) in enumerate(items.items(), 1)
        for reader, rating in item["annotations"].items()
    ]
    return Keyed(
        texts=pl.DataFrame(texts, ["row", "key", "text", "context", "split"], orient="row"),
        ratings=pl.DataFrame(ratings, ["row", "key", "reader", "rating"], orient="row").select(
            "row", "key", "reader", pack(pl.col("rating").replace(CSC_MISSING, None))
        ),
    )


def csc(folder: Path) -> Loaded:
    parts = [_csc_part(folder, "train"), _csc_part(folder, "dev")]
    readers = json.loads((folder / "CSC_annotators_meta.json").read_bytes())
    answers = [(reader, field, str(value)) for reader, fields in readers.items() for field, value in fields.items()]
    keyed = Keyed(
        texts=pl.concat(part.texts for part in parts),
        ratings=pl.concat(part.ratings for part in parts if part.ratings is not None),
        demographics=pl.DataFrame(answers, ["reader", "field", "value"], orient="row").filter(
            ~pl.col("value").is_in(CSC_MISSING)
        ),
    )
    files = dict.fromkeys(("texts", "ratings"), "CSC_train.json and CSC_dev.json")
    return keyed, _schema(Dimension(name="sarcasm", low=1, high=6)), files


LOADERS: dict[str, Callable[[Path], Loaded]] = {
    "cawi2-sample": cawi2_sample,
    "climate-brain": climate_brain,
    "emobank-pilot": emobank_pilot,
    "popquorn": popquorn,
    "csc": csc,
}
