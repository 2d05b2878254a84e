"""A saved model as users call it. The command line, Python and the MLflow model all go through this."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.parallel import one_blas_thread
from emobias.corpus.files.cells import identifier
from emobias.corpus.files.frames import as_frame
from emobias.corpus.files.requests import parse_request, read_request
from emobias.corpus.rows import Rows, check_readers_meet
from emobias.corpus.source import Source
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.spec import Encoder
from emobias.readers.profile.model import ReaderModel
from emobias.registry.saved import Model, load_model

Table = Any
"""A file's path, or a polars or pandas frame, with the training file's column names."""


@dataclass(frozen=True, repr=False)
class Predictor:
    model: Model
    encoder: Encoder = field(default_factory=CachedEncoder)
    dialect: Source | None = None
    """For files whose encoding, separator or sheet is ambiguous."""

    def __repr__(self) -> str:
        schema = self.model.schema
        if isinstance(self.model, ReaderModel):
            scales = ", ".join(f"{one.name} ({one.low:g} to {one.high:g})" for one in schema.dimensions)
            return f"<A model of {scales}, from '{schema.text_column}' and '{schema.reader_column or 'reader'}'>"
        return f"<A model of {', '.join(one.layer.name for one in self.model.layers)}, from '{schema.text_column}'>"

    def predict(self, table: Table, history: Table = None, distribution: bool = False) -> pl.DataFrame:
        """The rows of `table`, in order, with the predictions beside them."""
        frame, rows = self._read(table)
        return _beside(frame, self._predict(rows, self._history(history), distribution))

    def answer(self, table: Table, distribution: bool = False) -> pl.DataFrame:
        """For one table in which rows with ratings are history. Returns the other rows, without the rating columns."""
        frame, rows = self._read(table)
        if not isinstance(self.model, ReaderModel):
            return _beside(frame, self._predict(rows, None, distribution))
        rated = ~np.isnan(rows.values).all(axis=1)
        predictions = self._predict(rows.where(~rated), rows.where(rated), distribution)
        return _beside(
            frame.filter(~rated).drop((dimension.name for dimension in self.model.schema.dimensions), strict=False),
            predictions,
        )

    def ask(self, candidates: Table, history: Table = None, count: int = 3, reader: Any = None) -> pl.DataFrame:
        """The rows of `candidates` that this reader should rate next, best first."""
        frame, rows = self._read(candidates)
        told = self._history(history)
        if told and reader is not None and any(told.readers):
            reader = identifier(str(reader))
            check_readers_meet([reader], told.readers)
            told = told.where(np.array([name == reader for name in told.readers], dtype=bool))
        return frame[np.array(self.reader_model.ask(rows.texts, told, self.encoder, count), dtype=int)]

    def audience(self, table: Table, history: Table = None, distribution: bool = False) -> pl.DataFrame:
        """How each text would strike the readers of `history`, or else the population."""
        frame, rows = self._read(table)
        return _beside(
            frame, self.reader_model.audience(rows.texts, self._history(history), self.encoder, distribution)
        )

    @property
    def reader_model(self) -> ReaderModel:
        if not isinstance(self.model, ReaderModel):
            raise EmobiasError(
                "This is a model of labels, which knows nothing of readers. Use models/<corpus>/readers."
            )
        return self.model

    def _predict(self, rows: Rows, history: Rows | None, distribution: bool) -> pl.DataFrame:
        with one_blas_thread():
            if isinstance(self.model, ReaderModel):
                return self.model.predict(rows, history, self.encoder, distribution)
            return self.model.predict(rows.texts, self.encoder)

    def _history(self, history: Table) -> Rows | None:
        if history is not None and not isinstance(self.model, ReaderModel):
            raise EmobiasError("A model of labels takes no history.")
        return None if history is None else self._read(history, history=True)[1]

    def _read(self, table: Table, history: bool = False) -> tuple[pl.DataFrame, Rows]:
        if isinstance(table, str | Path):
            return read_request(Path(table), self.model.schema, history=history, dialect=self.dialect)
        frame = as_frame(table)
        return frame, parse_request(
            frame, self.model.schema, history=history, name="the history" if history else "the request"
        )


def _beside(frame: pl.DataFrame, predictions: pl.DataFrame) -> pl.DataFrame:
    """An input column that has an output's name is kept, under another."""
    clashes = {name: f"{name}_input" for name in frame.columns if name in predictions.columns}
    return frame.rename(clashes).hstack(predictions)


def load(model: str | Path, encoder: Encoder | None = None, workspace: str | Path = ".") -> Predictor:
    """`model` is a folder, or a URI in the workspace's registry or in the one that MLFLOW_TRACKING_URI names."""
    if ":/" not in str(model):
        return Predictor(load_model(Path(model)), encoder or CachedEncoder())
    from emobias.registry.tracking import downloaded

    with downloaded(str(model), Path(workspace)) as folder:
        return load(folder, encoder)
