"""Ratings and votes side by side as numbers, which is how the reader study and its model take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, pairwise

import numpy as np

from emobias.corpus.schema import Dimension, Layer, Schema


def indicators(layer: Layer) -> tuple[str, ...]:
    """The classes that get a column of 0 and 1. Of two that exclude each other, the second says it all."""
    return layer.classes[1:] if len(layer.classes) == 2 and not layer.multi_label else layer.classes


@dataclass(frozen=True)
class Columns:
    """A column for each dimension, and then each layer's indicators. A question is a dimension or a layer."""

    dimensions: tuple[Dimension, ...]
    layers: tuple[Layer, ...] = ()

    @classmethod
    def of(cls, schema: Schema) -> "Columns":
        return cls(schema.dimensions, schema.voted)

    def __len__(self) -> int:
        return len(self.scales)

    @property
    def questions(self) -> list[str]:
        return [one.name for one in self.dimensions] + [one.name for one in self.layers]

    @cached_property
    def scales(self) -> tuple[Dimension, ...]:
        """Of each column."""
        names = (f"{layer.name}: {name}" for layer in self.layers for name in indicators(layer))
        return (*self.dimensions, *(Dimension(name=name, low=0, high=1) for name in names))

    @cached_property
    def widths(self) -> list[int]:
        """How many columns each question has."""
        return [1] * len(self.dimensions) + [len(indicators(layer)) for layer in self.layers]

    @property
    def of_layers(self) -> list[tuple[Layer, slice]]:
        return list(zip(self.layers, slices(self.widths)[len(self.dimensions) :], strict=True))

    @cached_property
    def choices(self) -> tuple[int, ...]:
        """The columns of each thing that a vote decides: one class among several, or yes or no."""
        each = ([1] * len(one.classes) if one.multi_label else [len(indicators(one))] for one in self.layers)
        return tuple(width for own in each for width in own)

    @property
    def is_vote(self) -> np.ndarray:
        return np.arange(len(self)) >= len(self.dimensions)

    @property
    def among(self) -> np.ndarray:
        """For each column, how many columns share its choice."""
        widths = [1] * len(self.dimensions) + list(self.choices)
        return np.repeat(widths, widths)

    def summed(self, values: np.ndarray) -> np.ndarray:
        """Over each question's columns, which are the last axis."""
        return np.add.reduceat(values, np.cumsum([0, *self.widths[:-1]]), axis=-1) if self.layers else values

    def only(self, kept: Sequence[bool] | np.ndarray) -> "Columns":
        """`kept` has an entry for each question."""
        return Columns(
            tuple(compress(self.dimensions, kept)), tuple(compress(self.layers, kept[len(self.dimensions) :]))
        )


def slices(widths: Sequence[int], start: int = 0) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(widths, initial=start))]


def class_probabilities(layer: Layer, values: np.ndarray) -> np.ndarray:
    """From the layer's columns to rows × all its classes."""
    return values if values.shape[1] == len(layer.classes) else np.hstack([1 - values, values])


def likeliest_classes(layer: Layer, values: np.ndarray) -> np.ndarray:
    """Rows × classes, true or false."""
    if layer.multi_label:
        return values > 0.5
    return np.asarray(class_probabilities(layer, values).argmax(axis=1)[:, None] == np.arange(len(layer.classes)))
