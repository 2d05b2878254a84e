"""Finds a file's layout, and reads its readers, texts and ratings by it."""

from dataclasses import dataclass, field, replace

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.corpus.source import Source
from emobias.files import blanks, cells, names, stacked, texts, wide
from emobias.files import roles as infer
from emobias.files.ambiguous import refuse_ambiguous_ratings
from emobias.files.missing import without_codes
from emobias.files.reader_ids import read_readers
from emobias.files.roles import REPEATS, Roles
from emobias.files.scales import Declared, Rated, refuse_many_dimensions
from emobias.files.sheet import Sheet
from emobias.files.stacked import Pairs
from emobias.files.texts import TextColumn


@dataclass(frozen=True)
class Layout:
    name: str
    texts: TextColumn
    keys: pl.Series | None = None
    """The text of each row of the main file, where a row has only one."""
    reader_column: str | None = None
    readers: pl.Series | None = None
    """The reader of each row of the main file."""
    pairs: Pairs | None = None
    labels: list[str] = field(default_factory=list)
    """The columns of labels that were inferred."""
    questions: frozenset[str] = frozenset()
    """What a survey's headers say beside their texts."""


@dataclass(frozen=True)
class LayoutFinder:
    main: Sheet
    texts_sheet: Sheet | None
    source: Source
    roles: Roles

    @property
    def ratings(self) -> cells.RatingParser:
        return cells.RatingParser(self.source.words, self.source.missing)

    @property
    def declared(self) -> list[Declared]:
        return [Declared.parse(given) for given in self.source.ratings]

    def read(self) -> Layout:
        main, source, roles = self.main, self.source, self.roles
        if self.texts_sheet is None:
            if self._may_be_wide() and (asked := wide.questions_by_wording(main, roles, self.declared, self.ratings)):
                guarded = replace(self, main=replace(main, private=asked.keys() - main.aliases.keys()))
                return guarded._wide(wide.header_texts(main, asked), asked)
            return self._long(texts.read_texts(main, source, roles), None)
        listed = texts.listed_texts(self.texts_sheet, main, source, roles)
        if self._may_be_wide() and len(asked := wide.questions_by_id(main, listed, roles)) > 1:
            return self._wide(listed, asked)
        column = texts.referring_column(main, listed, source, roles)
        if column is None:
            raise infer.unclear(main, "text id", roles.free(main))
        return self._long(listed, blanks.ids(main, column))

    def _may_be_wide(self) -> bool:
        main, source = self.main, self.source
        has_text = main.called(names.TEXT | names.TEXT_ID) or (source.text_id and main.find(source.text_id))
        if has_text or (source.text and self.texts_sheet is None) or (source.labels and not source.ratings):
            return False
        if any(main.find(dimension.name) for dimension in self.declared):
            return False
        readers = [main.require(source.reader, "--reader")] if source.reader else main.called(names.READER)
        if readers:
            return all(len(main) <= 2 * main[column].n_unique() for column in readers)
        # Free comments are all different; texts that come up again and again are those of a long file.
        return bool(main.reader) or not any(
            cells.MOST_WORDS < column.n_unique() <= column.count() / REPEATS and infer.holds_prose(column)
            for column in main.columns.values()
        )

    def _reader(self) -> str | None:
        if self.source.reader:
            return self.main.require(self.source.reader, "--reader")
        return self.roles.only(self.main, infer.reader_candidates(self.main, self.roles), "reader")

    def _wide(self, listed: TextColumn, asked: wide.Questions) -> Layout:
        main, roles = self.main, self.roles
        for column in asked:
            roles.give(main, column, "rating", inferred=not self.source.ratings)
        reader = self._reader() or roles.only(main, roles.free(main, main.called({"id"})), "reader")
        readers = (
            read_readers(main, reader, None) if reader else texts.ranks([main[name] for name in sorted(main.columns)])
        )
        pairs = wide.read_wide(main, asked, self.source, readers)
        questions = frozenset(cells.category(question) for _, question in asked.values())
        return Layout("wide", listed, None, reader or "reader", readers, pairs, questions=questions)

    def _long(self, found: TextColumn, keys: pl.Series | None) -> Layout:
        main, source, roles = self.main, self.source, self.roles
        reader = self._reader() if self._has_readers(found.keys if keys is None else keys) else None
        if reader is None:
            labels = [] if source.labels and not source.ratings else self._labels_without_readers()
            found = texts.keyed_by_row(found, source, roles) if keys is None else found
            return Layout("labelled", found, found.keys if keys is None else keys, labels=labels)
        if keys is None:
            found = texts.keyed_by_id(found, source, roles)
            keys = found.keys
        readers = read_readers(main, reader, keys)
        layout = Layout("long", found, keys, reader, readers)
        if column := stacked.find_dimension_column(main, source, roles, readers, keys, self.ratings):
            pairs = stacked.read_stacked(main, column, source, roles, readers, keys, self.ratings)
            return replace(layout, name="stacked", pairs=pairs)
        rated = self._rating_columns(readers, keys)
        labels = [] if source.ratings or source.labels else self._label_columns()
        if not (rated or labels or source.labels):
            raise self._nothing_to_study()
        return replace(layout, pairs=Pairs(readers, keys, rated, main.rows) if rated else None, labels=labels)

    def _has_readers(self, keys: pl.Series) -> bool:
        """Beside labels, a column such as `user` is more often the author, unless texts come up again and again."""
        main, source = self.main, self.source
        if source.reader or source.ratings or source.dimension or main.reader:
            return True
        return len(main) >= REPEATS * keys.n_unique() or not (source.labels or main.called(names.LABEL))

    def _rating_columns(self, readers: pl.Series, keys: pl.Series) -> list[Rated]:
        main, roles = self.main, self.roles
        chosen = [replace(item, name=roles.claim([main], item.name, "rating")[1]) for item in self.declared]
        if not (chosen or self.source.labels):
            columns = infer.rating_candidates(main, roles, self.ratings, [readers, keys])
            chosen = [Declared(roles.give(main, column, "rating", inferred=True)) for column in columns]
        refuse_many_dimensions(main.name, chosen)
        rated = [Rated(item.name, item.bounds, self.ratings.numbers(main, item.name), main.rows) for item in chosen]
        rated = without_codes(main, rated, self.source.missing)
        if not self.declared:
            refuse_ambiguous_ratings(main, rated)
        return rated

    def _label_columns(self) -> list[str]:
        main, roles = self.main, self.roles
        columns = roles.free(main, main.called(names.LABEL))
        if main.answers is not None:
            columns = infer.class_columns(main, roles, self.ratings)
        columns = [column for column in sorted(columns) if blanks.answers(main, column).count()]
        return [roles.give(main, column, "label", inferred=True) for column in columns]

    def _labels_without_readers(self) -> list[str]:
        main, source, roles = self.main, self.source, self.roles
        rated = source.ratings or source.dimension
        if not rated and (labels := self._label_columns()):
            return labels
        if rated or infer.rating_candidates(main, roles, self.ratings, []):
            others = [name for name in roles.free(main) if name not in {main.find(item.name) for item in self.declared}]
            raise EmobiasError(
                f"{main.name}: ratings need a column that says who gave them. Pass --reader COL; the candidates are "
                f"{main.listing(others)}. To study a column as classes instead, pass --label COL."
            )
        if label := roles.only(main, infer.class_columns(main, roles, self.ratings), "label"):
            return [label]
        raise self._nothing_to_study()

    def _nothing_to_study(self) -> EmobiasError:
        return EmobiasError(
            f"{self.main.name}: no column is obviously a rating or a label. Pass --rating COL (with --word WORD=N for "
            f"a scale in words) or --label COL; the candidates are {self.main.listing(self.roles.free(self.main))}."
        )
