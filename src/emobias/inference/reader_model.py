"""The reader model that is registered. It holds no reader, no single answer and no text."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from scipy import sparse

from emobias.core.errors import EmobiasError
from emobias.core.grouping import first_of_identical
from emobias.core.stored import Array
from emobias.corpus.columns import Columns, class_probabilities, likeliest_classes
from emobias.corpus.ids import reader_keys
from emobias.corpus.rows import Rows, match_readers
from emobias.corpus.schema import Schema
from emobias.encoders.spec import Encoder, EncoderSpec, View
from emobias.inference.label_model import CLASS_SEPARATOR
from emobias.inference.profile.basis import Basis, TextFeatures
from emobias.inference.profile.effects import Histories
from emobias.inference.profile.population import Forecast, Population
from emobias.inference.profile.questions import rank_questions
from emobias.inference.profile.texts import Texts

TEXTS_AT_ONCE = 10_000
DECIMALS = 4
_SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+")
Parts = tuple[str, str]
"""A text, and its last part."""


@dataclass(frozen=True)
class ReaderModel:
    schema: Schema
    encoder: EncoderSpec
    population: Population
    hashes: Array
    """Of the texts whose consensus is stored, in the same order, which is rising."""
    basis: Basis | None = None
    """Before format 3, a text's features are its vector."""
    other_views: tuple[View, ...] = ()

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(self.schema)

    @property
    def vector_width(self) -> int:
        return len(self.basis.centre if self.basis else self.population.text_model.weights)

    def predict(self, rows: Rows, history: Rows | None, encoder: Encoder, distribution: bool = False) -> pl.DataFrame:
        """Answers among `rows` play no part: only the history says who a reader is."""
        history = self._checked(history)
        readers, told = match_readers(rows, history)
        histories, texts = self._described(history, told, len(set(readers.tolist())), _parts(rows), encoder)
        table = self._table(self.population.forecast(histories, readers, texts), distribution)
        used = np.bincount(histories.readers, minlength=histories.count)[readers]
        return table.hstack([pl.Series("history_texts", used), *self._about(rows.texts, texts)])

    def ask(self, candidates: Rows, history: Rows | None, encoder: Encoder, count: int = 3) -> list[int]:
        """The positions of the candidates that would say most about this reader, best first."""
        history = self._checked(history)
        if (readers := len(set(reader_keys(history.readers)))) > 1:
            raise EmobiasError(f"The history holds {readers} readers. Choose one with --reader-id.")
        rated, parts = set(history.texts), _parts(candidates)
        fresh = [at for at in np.unique(first_of_identical(candidates.texts)).tolist() if parts[at][0] not in rated]
        alone = np.zeros(len(history.texts), dtype=int)
        histories, texts = self._described(history, alone, 1, [parts[place] for place in fresh], encoder)
        turns = rank_questions(self.population, histories, np.zeros(len(fresh), dtype=int), texts, count)
        return [fresh[place] for place in np.argsort(turns, kind="stable")[:count]]

    def audience(self, rows: Rows, history: Rows | None, encoder: Encoder, distribution: bool = False) -> pl.DataFrame:
        """The spread of reactions across the readers of `history`, or else across the population."""
        history = self._checked(history)
        present, readers = np.unique([key or "" for key in reader_keys(history.readers)], return_inverse=True)
        histories, described = self._described(history, readers, max(len(present), 1), _parts(rows), encoder)
        forecast, spread = self.population.audience(histories, described)
        each = self.columns.summed(spread) / self.columns.widths
        spreads = {f"{name}_spread": column for name, column in zip(self.columns.questions, each.T, strict=True)}
        extra = pl.DataFrame(spreads | {"controversy": spread.mean(axis=1)}).select(pl.all().round(DECIMALS))
        return self._table(forecast, distribution).hstack([*extra, *self._about(rows.texts, described)])

    def describe(self, texts: Sequence[Parts], encoder: Encoder) -> Texts:
        distinct = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        listed, pieces = list(distinct), []
        for start in range(0, max(len(listed), 1), TEXTS_AT_ONCE):
            parts = [[text[side] for text in listed[start : start + TEXTS_AT_ONCE]] for side in (0, 1)]
            pieces.append(self.population.describe(self._features(parts, encoder), self._stored(parts[0])))
        return Texts.joined(pieces)[np.array([distinct[text] for text in texts], dtype=int)]

    def _features(self, parts: Sequence[Sequence[str]], encoder: Encoder) -> TextFeatures:
        count, familiar = len(parts[0]), self.population.unfamiliar
        if count:
            vectors = [encoder(view.spec, parts[view.last_part]) for view in (View(self.encoder), *self.other_views)]
        else:  # An empty history mustn't load the encoders.
            vectors = [np.empty((0, self.vector_width), np.float32)]
        flags = familiar.familiarity.unfamiliar(vectors[0]) if familiar else np.zeros(count, dtype=bool)
        if self.basis is None:
            return TextFeatures(vectors[0], sparse.csr_array((count, 0)), flags)
        return TextFeatures(*self.basis(np.hstack(vectors), parts[: len(self.basis.ngrams)]), flags)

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
            return Rows([], [], np.empty((0, len(self.columns))))
        history.refuse_pooled_readers(self.schema.reader_column)
        return history if history.rated.all() else history.where(history.rated)

    def _described(
        self, history: Rows, readers: np.ndarray, count: int, asked: Sequence[Parts], encoder: Encoder
    ) -> tuple[Histories, Texts]:
        """The texts of both in one go. As in training, a repeated pair keeps its last answer to each question."""
        texts = {text: place for place, text in enumerate(sorted(set(history.texts)))}
        keys = readers * len(texts) + np.array([texts[text] for text in history.texts], dtype=int)
        rows, dimensions = np.nonzero(~np.isnan(history.values) & (keys >= 0)[:, None])
        pairs, places = np.unique(keys[rows], return_inverse=True)
        last = np.full((len(pairs), history.values.shape[1]), -1)
        np.maximum.at(last, (places, dimensions), rows)
        values = np.where(last >= 0, np.take_along_axis(history.values, last, axis=0), np.nan)
        who, what = np.divmod(pairs, len(texts))
        listed = sorted(dict(_parts(history)).items())
        both = self.describe([*(listed[place] for place in what), *asked], encoder)
        return self.population.histories(who, both[: len(what)], values, count), both[len(what) :]

    def _table(self, forecast: Forecast, distribution: bool) -> pl.DataFrame:
        expected, numbers, said = forecast.expected, dict[str, np.ndarray](), list[tuple[int, pl.Series]]()
        summaries = (expected, forecast.median, *forecast.interval) if self.schema.dimensions else ()
        for place, dimension in enumerate(self.schema.dimensions):
            named = zip(("predicted", "median", "low", "high"), summaries, strict=True)
            numbers |= {f"{dimension.name}_{name}": values[:, place] for name, values in named}
            if distribution:
                outcomes = zip(forecast.bins[place].names, forecast.probabilities[place].T, strict=True)
                numbers |= {f"{dimension.name}_probability_{name}": values for name, values in outcomes}
        for layer, own in self.columns.of_layers:
            # Rounding mustn't make a class impossible.
            probabilities = class_probabilities(layer, expected[:, own]).clip(10**-DECIMALS, 1 - 10**-DECIMALS)
            chosen = [
                CLASS_SEPARATOR.join(compress(layer.classes, row)) for row in likeliest_classes(layer, expected[:, own])
            ]
            said.append((len(numbers) + len(said), pl.Series(f"{layer.name}_predicted", chosen, pl.String)))
            numbers |= {
                f"{layer.name}_probability_{name}": one
                for name, one in zip(layer.classes, probabilities.T, strict=True)
            }
        # One array is a third of the cost of forty columns, which shows in a small request.
        table = (
            pl.Series(np.column_stack(list(numbers.values())).round(DECIMALS))
            .arr.to_struct(list(numbers))
            .struct.unnest()
        )
        for place, column in said:
            table.insert_column(place, column)
        return table


def _parts(rows: Rows) -> list[Parts]:
    """Where a text came whole, its last sentence stands in for its last part."""
    last_parts = rows.last_parts or [_SENTENCE_END.split(text)[-1] for text in rows.texts]
    return list(zip(rows.texts, last_parts, strict=True))


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts), dtype="<u8")
