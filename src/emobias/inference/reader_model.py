"""The reader model that is registered. It holds no reader, no single rating and no text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.grouping import first_of_identical
from emobias.core.stored import Array
from emobias.corpus.ids import reader_keys
from emobias.corpus.rows import Rows, match_readers
from emobias.corpus.schema import Schema
from emobias.encoders.spec import Encoder, EncoderSpec
from emobias.inference.profile.effects import Histories
from emobias.inference.profile.population import Forecast, Population
from emobias.inference.profile.questions import rank_questions
from emobias.inference.profile.texts import Texts

TEXTS_AT_ONCE = 20_000
DECIMALS = 4


@dataclass(frozen=True)
class ReaderModel:
    schema: Schema
    encoder: EncoderSpec
    population: Population
    hashes: Array
    """Of the texts whose consensus is stored, in the same order, which is rising."""

    def predict(self, rows: Rows, history: Rows | None, encoder: Encoder, distribution: bool = False) -> pl.DataFrame:
        """Ratings among `rows` play no part: only the history says who a reader is."""
        history = self._checked(history)
        readers, told = match_readers(rows, history)
        histories = self._histories(history, told, len(set(readers.tolist())), encoder)
        texts = self.describe(rows.texts, encoder)
        table = self._table(self.population.forecast(histories, readers, texts), distribution)
        used = np.bincount(histories.readers, minlength=histories.count)[readers]
        return table.hstack([pl.Series("history_texts", used), *self._about(rows.texts, texts)])

    def ask(self, candidates: Sequence[str], history: Rows | None, encoder: Encoder, count: int = 3) -> list[int]:
        """The positions of the candidates that would say most about this reader, best first."""
        history = self._checked(history)
        if (readers := len(set(reader_keys(history.readers)))) > 1:
            raise EmobiasError(f"The history holds {readers} readers. Choose one with --reader-id.")
        rated = set(history.texts)
        fresh = [
            place for place in np.unique(first_of_identical(candidates)).tolist() if candidates[place] not in rated
        ]
        histories = self._histories(history, np.zeros(len(history.texts), dtype=int), 1, encoder)
        texts = self.describe([candidates[place] for place in fresh], encoder)
        turns = rank_questions(self.population.effects, histories, np.zeros(len(fresh), dtype=int), texts, count)
        return [fresh[place] for place in np.argsort(turns, kind="stable")[:count]]

    def audience(
        self, texts: Sequence[str], history: Rows | None, encoder: Encoder, distribution: bool = False
    ) -> pl.DataFrame:
        """The spread of reactions across the readers of `history`, or else across the population."""
        history = self._checked(history)
        present, readers = np.unique([key or "" for key in reader_keys(history.readers)], return_inverse=True)
        histories, described = (
            self._histories(history, readers, max(len(present), 1), encoder),
            self.describe(texts, encoder),
        )
        forecast, spread = self.population.audience(histories, described)
        spreads = {
            f"{dimension.name}_spread": column
            for dimension, column in zip(self.schema.dimensions, spread.T, strict=True)
        }
        extra = pl.DataFrame(spreads | {"controversy": spread.mean(axis=1)}).select(pl.all().round(DECIMALS))
        return self._table(forecast, distribution).hstack([*extra, *self._about(texts, described)])

    def describe(self, texts: Sequence[str], encoder: Encoder) -> Texts:
        distinct = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        listed, pieces = list(distinct), []
        for start in range(0, max(len(listed), 1), TEXTS_AT_ONCE):
            piece = listed[start : start + TEXTS_AT_ONCE]
            # An empty history mustn't load the encoder.
            vectors = encoder(self.encoder, piece) if piece else np.empty((0, len(self.population.text_model.weights)))
            pieces.append(self.population.describe(vectors, self._stored(piece)))
        return Texts.joined(pieces)[np.array([distinct[text] for text in texts], dtype=int)]

    def _stored(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's row in the stored consensus, or -1."""
        hashes = text_hashes(texts)
        first, after = (np.searchsorted(self.hashes, hashes, side) for side in ("left", "right"))
        return np.where(after > first, first, -1)

    def _about(self, texts: Sequence[str], described: Texts) -> list[pl.Series]:
        unfamiliar = described.unfamiliar if self.population.unfamiliar else [None] * len(texts)
        return [pl.Series("text_known", self._stored(texts) >= 0), pl.Series("text_unfamiliar", unfamiliar, pl.Boolean)]

    def _checked(self, history: Rows | None) -> Rows:
        if history is None:
            return Rows([], [], np.empty((0, len(self.schema.dimensions))))
        history.refuse_pooled_readers(self.schema.reader_column)
        return history if history.rated.all() else history.where(history.rated)

    def _histories(self, history: Rows, readers: np.ndarray, count: int, encoder: Encoder) -> Histories:
        """As in training, a repeated pair keeps its last rating on each dimension."""
        texts = {text: place for place, text in enumerate(sorted(set(history.texts)))}
        keys = readers * len(texts) + np.array([texts[text] for text in history.texts], dtype=int)
        rows, dimensions = np.nonzero(~np.isnan(history.values) & (keys >= 0)[:, None])
        pairs, places = np.unique(keys[rows], return_inverse=True)
        last = np.full((len(pairs), history.values.shape[1]), -1)
        np.maximum.at(last, (places, dimensions), rows)
        values = np.where(last >= 0, np.take_along_axis(history.values, last, axis=0), np.nan)
        who, what = np.divmod(pairs, len(texts))
        listed = list(texts)
        return self.population.histories(who, self.describe([listed[place] for place in what], encoder), values, count)

    def _table(self, forecast: Forecast, distribution: bool) -> pl.DataFrame:
        summaries = dict(
            zip(
                ("predicted", "median", "low", "high"),
                (forecast.expected, forecast.median, *forecast.interval),
                strict=True,
            )
        )
        columns: dict[str, np.ndarray] = {}
        for place, dimension in enumerate(self.schema.dimensions):
            columns |= {f"{dimension.name}_{name}": values[:, place] for name, values in summaries.items()}
            if distribution:
                outcomes = zip(forecast.bins[place].names, forecast.probabilities[place].T, strict=True)
                columns |= {f"{dimension.name}_probability_{name}": values for name, values in outcomes}
        # One array is a third of the cost of forty columns, which shows in a small request.
        table = pl.Series(np.column_stack(list(columns.values())).round(DECIMALS))
        return table.arr.to_struct(list(columns)).struct.unnest()


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts), dtype="<u8")
