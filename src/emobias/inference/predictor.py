"""A saved model as users call it. The command line, Python and the MLflow model all go through this."""

import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.parallel import one_blas_thread
from emobias.core.stored import store
from emobias.core.terminal import printable
from emobias.core.writing import claim
from emobias.corpus.rows import Rows, match_readers
from emobias.corpus.source import Source
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.given import OWN_VECTORS, GivenVectors
from emobias.encoders.spec import Encoder
from emobias.files import cells
from emobias.files.formats.frames import as_frame
from emobias.files.misnamed import refuse_other_reader_column
from emobias.files.requests import Request, Role, one_reader, read_request
from emobias.files.vectors import VECTOR, Vectors, as_table, read_vectors
from emobias.inference.card import Card
from emobias.inference.checksums import STATE, write_checksums
from emobias.inference.description import model_card
from emobias.inference.reader_model import ReaderModel
from emobias.inference.saved import Model, load_card, load_state, save_state

Table = Any
"""A file's path, or a polars or pandas frame, with the training file's column names."""
File = str | Path | None


@dataclass(frozen=True, repr=False)
class Predictor:
    """A model of readers or of labels. It takes files or frames, with the training file's column names."""

    model: Model
    card: Card | None = None
    """What it was trained on, and how it did on validation data."""
    encoder: Encoder = field(default_factory=CachedEncoder)
    dialect: Source | None = None
    """For files whose encoding, separator or sheet is ambiguous."""
    vectors: Vectors | None = None

    @classmethod
    def load(cls, folder: str | Path) -> "Predictor":
        folder = Path(folder)
        model, has_card = load_state(folder / STATE), (folder / STATE / "card.json").exists()
        return cls(model, load_card(folder) if has_card else None, CachedEncoder.on_disk())

    def save(self, folder: str | Path) -> Path:
        """Writes it for `emobias.load` and `emobias predict`, to a folder that is new or empty, or holds a model."""
        folder = claim(Path(folder), str(STATE))
        shutil.rmtree(folder / STATE, ignore_errors=True)
        save_state(self.model, folder / STATE)
        if self.card:
            store(self.card, Card, folder / STATE / "card")
            (folder / "README.md").write_text(model_card(self.model, self.card), encoding="utf-8")
        write_checksums(folder)
        return folder

    def with_vectors(self, vectors: Table) -> "Predictor":
        """For a model that was trained on your own vectors: a file or a frame with those of the texts to come."""
        if self.reader_model.encoder != OWN_VECTORS:
            raise EmobiasError("This model encodes its texts itself. Leave out --vectors.")
        table = Path(vectors) if isinstance(vectors, str | Path) else as_table(vectors)
        return replace(self, vectors=read_vectors(table, self.model.schema))

    def __repr__(self) -> str:
        schema, columns = self.model.schema, [self.model.schema.text_column]
        if isinstance(self.model, ReaderModel):
            answers = [f"{one.name} ({one.low:g} to {one.high:g})" for one in schema.dimensions]
            answers += [layer.name for layer in schema.voted]
            columns.append(schema.reader_column or "reader")
        else:
            answers = [one.layer.name for one in self.model.layers]
        return printable(f"<A model of {', '.join(answers)}, from {' and '.join(map(repr, columns))}>")

    def predict(
        self,
        table: Table,
        history: Table = None,
        distribution: bool = False,
        texts_file: File = None,
        explain: bool = False,
    ) -> pl.DataFrame:
        """The rows of `table`, in order, with the predictions beside them.

        `history` has earlier answers of any of their readers, and `texts_file` the texts of ids. `distribution` adds
        each point's probability, and `explain` the words that a classifier's label rests on.
        """
        if explain and isinstance(self.model, ReaderModel):
            raise EmobiasError("Only a model of labels can explain itself. Use models/<corpus>/labels.")
        return self.predict_requests(self.requests(table, history, texts_file), distribution, explain)

    def predict_requests(self, requests: list[Request], distribution: bool, explain: bool = False) -> pl.DataFrame:
        asked, told, encoder = self._parts(requests)
        return _beside(asked.table, self._predict(asked.rows, told, encoder, distribution, explain))

    def answer(self, table: Table, distribution: bool = False) -> pl.DataFrame:
        """For one table in which rows with answers are history. Returns the others, without the answers' columns."""
        request = self.read(table, "both")
        rows, rated = request.rows, request.rows.rated
        predictions = self._predict(rows.where(~rated), rows.where(rated), self._encoder([request]), distribution)
        return _beside(request.table.filter(~rated).drop(request.answer_columns), predictions)

    def ask(
        self, candidates: Table, history: Table = None, count: int = 3, reader: Any = None, texts_file: File = None
    ) -> pl.DataFrame:
        """The rows of `candidates` that this reader should rate next, best first. `reader` picks one of the history."""
        asked, told, encoder = self._parts(self.requests(candidates, history, texts_file))
        if told and reader is not None:
            who = one_reader(reader)
            refuse_other_reader_column(who, told, self.model.schema.reader_column or "reader")
            told = told.where(match_readers(who, told)[1] == 0)
        return asked.table[np.array(self.reader_model.ask(asked.rows, told, encoder, count), dtype=int)]

    def audience(
        self, table: Table, history: Table = None, distribution: bool = False, texts_file: File = None
    ) -> pl.DataFrame:
        """How each text would strike the readers of `history`, or else the population."""
        asked, told, encoder = self._parts(self.requests(table, history, texts_file))
        return _beside(asked.table, self.reader_model.audience(asked.rows, told, encoder, distribution))

    def requests(self, table: Table, history: Table = None, texts_file: File = None) -> list[Request]:
        """The rows as they are read, and then their history if there is one."""
        if history is not None and not isinstance(self.model, ReaderModel):
            raise EmobiasError("A model of labels takes no history.")
        asked = self.read(table, "rows", texts_file)
        return [asked] if history is None else [asked, self.read(history, "history", texts_file)]

    def read(self, table: Table, role: Role = "rows", texts_file: File = None) -> Request:
        """A table as this model understands it."""
        options = (self.dialect or Source()).model_copy(update={"texts_file": str(texts_file)} if texts_file else {})
        schema = self.model.schema
        if not isinstance(self.model, ReaderModel):  # Its corpus may have had ratings too.
            schema = schema.model_copy(update={"dimensions": ()})
        return read_request(Path(table) if isinstance(table, str | Path) else as_frame(table), schema, role, options)

    @property
    def reader_model(self) -> ReaderModel:
        if not isinstance(self.model, ReaderModel):
            raise EmobiasError(
                "This is a model of labels, which knows nothing of readers. Use models/<corpus>/readers."
            )
        return self.model

    def _predict(
        self, rows: Rows, history: Rows | None, encoder: Encoder, distribution: bool, explain: bool = False
    ) -> pl.DataFrame:
        with one_blas_thread():
            if isinstance(self.model, ReaderModel):
                if history:
                    refuse_other_reader_column(rows, history, self.model.schema.reader_column or "reader")
                return self.model.predict(rows, history, encoder, distribution)
            return self.model.predict(rows.texts, encoder, explain)

    def _parts(self, requests: list[Request]) -> tuple[Request, Rows | None, Encoder]:
        """The rows, their history, and what encodes the texts of both."""
        return requests[0], requests[1].rows if requests[1:] else None, self._encoder(requests)

    def _encoder(self, requests: list[Request]) -> Encoder:
        if not isinstance(self.model, ReaderModel) or self.model.encoder != OWN_VECTORS:
            return self.encoder
        schema, width = self.model.schema, self.model.vector_width
        by_text = dict(self.encoder.by_text) if isinstance(self.encoder, GivenVectors) else {}
        for request in requests:
            rows, vectors = request.rows, self.vectors
            if VECTOR in request.table.columns:
                others = [
                    name for name in request.table.columns if name != VECTOR and request.table[name].dtype.is_nested()
                ]
                vectors = read_vectors(request.table.drop(others).drop_nulls(VECTOR), schema)
            if vectors and rows.texts:
                if vectors.matrix.shape[1] != width:
                    raise EmobiasError(
                        f"{vectors.name} has {vectors.matrix.shape[1]} numbers a text, and this model takes {width}."
                    )
                if not vectors.keys and len(requests) > 1:
                    raise EmobiasError(
                        f"With a history, {vectors.name} must have the texts or their ids beside the vectors."
                    )
                ids = [None] * len(rows.texts) if rows.ids is None else cells.ids(cells.as_strings(rows.ids)).to_list()
                by_text |= zip(rows.texts, vectors.of(rows.texts, ids), strict=True)
        return GivenVectors(by_text, self.encoder)


def _beside(frame: pl.DataFrame, predictions: pl.DataFrame) -> pl.DataFrame:
    """An input column that has an output's name is kept, under another."""
    clashes = {name: f"{name}_input" for name in frame.columns if name in predictions.columns}
    return frame.rename(clashes).hstack(predictions)
