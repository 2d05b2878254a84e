"""Whose each row is and about what, and from there the tables of answers. Each row is kept, or counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.corpus.assemble import EMPTY_ROW, REPEATED_PAIR, Keyed, pack
from emobias.corpus.source import Source
from emobias.files import blanks, cells, labels, names, texts
from emobias.files.questions import Question
from emobias.files.reader_ids import read_readers
from emobias.files.roles import REPEATS, Roles, unclear
from emobias.files.sheet import Sheet

EMPTY_TEXT, OTHER_QUESTION = "empty text", "answer to a question that isn't studied"
Answered = Sequence[tuple[Question, pl.Series]]


@dataclass(frozen=True)
class Rows:
    texts: texts.TextColumn
    keys: pl.Series
    reader_column: str | None = None
    readers: pl.Series | None = None

    def places(self, question: Question) -> pl.DataFrame:
        """A label in a texts file is the text's own, and has no reader."""
        own = question.sheet is self.texts.sheet and self.keys is not self.texts.keys
        readers = pl.lit(None, pl.String) if own or self.readers is None else question.of(self.readers)
        table = pl.DataFrame({"key": self.texts.keys if own else question.of(self.keys), "row": question.sheet.rows})
        return table.with_columns(reader=readers, layer=pl.lit(question.name))


def identify_rows(main: Sheet, listed: texts.TextColumn | None, source: Source, roles: Roles) -> Rows:
    found = listed or texts.read_texts(main, source, roles)
    if listed and not (column := texts.referring_column(main, listed, source, roles)):
        raise unclear(main, "text id", roles.free(main))
    keys = blanks.ids(main, column) if listed and column else found.keys
    # Beside labels, a column such as `user` is more often the author, unless texts come up again and again.
    labelled = (source.labels or main.called(names.LABEL)) and not (source.ratings or source.dimension)
    authors = labelled and len(main) < REPEATS * keys.n_unique()
    called = [name for name in main.called(names.READER) if not (authors and names.fold(name) in names.AUTHOR)]
    if not (reader := main.find(source.reader) or roles.only(main, roles.free(main, called), "reader")):
        return Rows(found, keys)
    if not listed:
        keys = (found := texts.keyed_by_id(found, source, roles)).keys
    return Rows(found, keys, reader, read_readers(main, reader, keys))


def keyed_answers(main: Sheet, rows: Rows, rated: Answered, said: Answered, source: Source) -> Keyed:
    table, key = texts.texts_table(rows.texts, source), pl.col("key")
    empty = table.filter(pl.col("text").is_null())["key"]
    if rows.keys.is_in(empty.implode()).sum() > cells.most_empty(len(main)):
        empty = empty.clear()  # So many are a fault, which the gate reports.
    has_text = ~key.is_in(empty.implode()).fill_null(False)
    kept = rows.keys.to_frame("key").select(has_text).to_series().to_numpy()
    asked, answered = np.zeros((2, len(main)), bool)
    for question, cells_given in (pair for pair in (*rated, *said) if pair[0].sheet.name == main.name):
        at = slice(None) if question.at is None else question.at.to_numpy()
        asked[at] = True
        answered[at] |= cells_given.is_not_null().to_numpy()
    blank, votes = kept & asked & ~answered, []
    dropped = Counter({EMPTY_TEXT: int((~kept).sum()), OTHER_QUESTION: int((kept & ~asked).sum() * asked.any())})

    for question, classes in said:
        given = rows.places(question).with_columns(classes=classes).filter(has_text)
        votes.append(last := labels.last_votes(given))
        before, after = (one["key"].drop_nulls().n_unique() for one in (given, last))
        dropped[f"text without a label in {question.name}"] = before - after
        if not rated and source.label_separator != labels.ROWS:
            dropped[REPEATED_PAIR] = max(dropped[REPEATED_PAIR], given["classes"].count() - len(last))
    if not rated:  # Texts that lost their labels are counted already.
        labelled = pl.concat(votes)["key"].implode()
        table = table.filter(key.is_in(labelled) | ~key.is_in(rows.keys.implode()))
        blank &= rows.keys.is_in(labelled).fill_null(True).to_numpy()
    dropped[EMPTY_ROW] = int(blank.sum())

    whole = pl.DataFrame({"reader": rows.readers, "key": rows.keys, "row": main.rows, "kept": answered & kept})
    parts = [
        whole[question.at].with_columns(pack(pl.lit(values)), dimension=place)
        for place, (question, values) in enumerate(rated)
        if question.at is not None
    ]
    if rated and not parts:
        parts = [whole.with_columns(pack(*(pl.lit(values) for _, values in rated)))]
    ratings = pl.concat(parts).filter("kept").drop("kept") if parts else None
    return Keyed(table.filter(has_text), ratings, votes=pl.concat(votes) if votes else None, dropped=dropped)
