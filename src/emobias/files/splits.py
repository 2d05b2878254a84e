"""The user's own train, dev and test, and their groups of related texts."""

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import blanks, cells, names, texts
from emobias.files.answers import Rows
from emobias.files.questions import Question
from emobias.files.roles import Roles
from emobias.files.sheet import Sheet

REPEATED_LATER = "same reader and text as in a later part of the split"
PARTS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing", "tst", "holdout", "heldout"], "test"),
}


def parts_of(sheet: Sheet, source: Source) -> pl.Series | None:
    """Each row's part, if this file has the split."""
    column = sheet.find(source.split)
    return cells.convert(sheet[column], _part) if column else None


def repeated_in_a_later_part(main: Sheet, rows: Rows, source: Source) -> pl.Series:
    """The rows whose reader and text come again in dev or test. Trained on, they would give away the answer."""
    own, parts = rows.texts.sheet is main, cells.convert(main[main.require(source.split or "", "--split")], _part)
    table = pl.DataFrame({"reader": rows.readers, "text": rows.texts.content if own else rows.keys})
    table = table.with_columns(turn=parts.replace_strict({"train": 0, "dev": 1, "test": 2}, default=None))
    return table.select(
        (pl.col("turn") < pl.col("turn").max().over("reader", "text")) & pl.col("text").is_not_null()
    ).to_series()


def split_table(sheets: list[Sheet], rows: Rows, wanted: str | None) -> pl.DataFrame | None:
    """reader, key, row and part, for each row of the main file, which is the first of `sheets`."""
    if wanted is None:
        return None
    sheet, column = Roles().claim(sheets, wanted, "split")
    parts, places = cells.convert(sheet[column], _part), rows.places(Question("", sheets[0], []))
    remedy = "Each cell must say train, dev or test, as 'validation' and 'my_test' do. Leave out others with --skip."
    sheet.refuse(parts.is_null(), column, "no part of a split", remedy)
    if "train" not in parts or parts.n_unique() < 2:
        raise EmobiasError(
            f"{sheet.name}: column {sheet.show(column)} (--split) has only {' and '.join(parts.unique().sort())}. "
            "A split needs train, and dev or test."
        )
    if sheet is sheets[0]:
        return places.with_columns(part=parts)
    return places.join(texts.for_each_text(rows.texts, column, parts).select("key", part="value"), on="key")


def _part(cell: str) -> str | None:
    found = {PARTS[word] for word in names.words(cell) if word in PARTS}
    return found.pop() if len(found) == 1 else None


def groups_table(sheets: list[Sheet], rows: Rows, wanted: str | None) -> pl.DataFrame | None:
    """key and group. A text may be in several groups, which are then one, or in none."""
    if wanted is None:
        return None
    sheet, column = Roles().claim(sheets, wanted, "group")
    keys = rows.keys if sheet is sheets[0] else rows.texts.keys
    return pl.DataFrame({"key": keys, "group": blanks.ids(sheet, column)}).drop_nulls().unique()
