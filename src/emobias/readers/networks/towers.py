"""What turns a text into a layer of units, with one set of weights for each fold."""

import numpy as np
import torch
from torch import nn

from emobias.encoders.linear import linear
from emobias.encoders.sequences import WordSequences

UNITS = 50
LSTM_UNITS, LSTM_DROPOUT = 32, 0.5


def initial(fan_in: int, *shape: int) -> nn.Parameter:
    """As `nn.Linear` starts."""
    return nn.Parameter(torch.empty(shape).uniform_(-(fan_in**-0.5), fan_in**-0.5))


class DenseTower(nn.Module):
    units = UNITS

    def __init__(self, vectors: np.ndarray, folds: int) -> None:
        super().__init__()
        width = vectors.shape[1]
        self.vectors = nn.Buffer(torch.tensor(vectors, dtype=torch.float32))
        self.weight, self.bias = initial(width, folds, UNITS, width), initial(width, folds, 1, UNITS)

    def forward(self, texts: torch.Tensor) -> torch.Tensor:
        # All folds see the same texts, so their layers are one matrix product.
        units = linear(self.vectors.index_select(0, texts), self.weight.flatten(0, 1), self.bias.flatten())
        return nn.functional.softplus(units).view(len(texts), -1, UNITS).transpose(0, 1)


class LstmTower(nn.Module):
    units = LSTM_UNITS

    def __init__(self, sequences: WordSequences, folds: int) -> None:
        super().__init__()
        self.vectors = nn.Buffer(torch.tensor(sequences.vectors, dtype=torch.float32))
        self.words = nn.Buffer(torch.tensor(sequences.words, dtype=torch.int64))
        self.lengths = nn.Buffer(torch.tensor(sequences.lengths, dtype=torch.int64))
        # The weights live here with the fold first, like every other weight; the LSTM only lends its kernel.
        self._kernel = [nn.LSTM(self.vectors.shape[1], LSTM_UNITS, batch_first=True)]
        shapes = {name: weight.shape for name, weight in self._kernel[0].named_parameters()}
        self.weights = nn.ParameterDict({name: initial(LSTM_UNITS, folds, *shape) for name, shape in shapes.items()})

    def forward(self, texts: torch.Tensor) -> torch.Tensor:
        lengths = self.lengths[texts]
        words = self.vectors[self.words[texts, : int(lengths.max())]]
        last_states = []
        for weights in zip(*self.weights.values(), strict=True):
            named = dict(zip(self.weights, weights, strict=True))
            states, _ = torch.func.functional_call(self._kernel[0], named, (words,))
            last_states.append(states[torch.arange(len(texts)), lengths - 1])
        return nn.functional.dropout(torch.stack(last_states), LSTM_DROPOUT, self.training)


def tower_for(texts: np.ndarray | WordSequences, folds: int) -> DenseTower | LstmTower:
    return LstmTower(texts, folds) if isinstance(texts, WordSequences) else DenseTower(texts, folds)
