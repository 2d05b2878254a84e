"""The architectures. Every weight has the fold as its first axis."""

import numpy as np
import torch
from torch import nn

from emobias.readers.networks.batches import Batch
from emobias.readers.networks.towers import UNITS, DenseTower, LstmTower, initial


def take(table: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """`table[fold, places[fold]]` for every fold, as one copy of whole rows."""
    starts = torch.arange(len(table), device=places.device)[:, None] * table.shape[1]
    return table.flatten(0, 1).index_select(0, (places + starts).flatten()).view(*places.shape, -1)


class JoinedNetwork(nn.Module):
    """Text units and linear reader units, joined into one linear layer (Figure 4 of the paper).

    That layer is a sum of a text's part and a reader's part, so the first is computed once for each distinct text,
    and the second's two matrices are multiplied before they meet the batch.
    """

    def __init__(self, tower: DenseTower | LstmTower | None, readers: np.ndarray | None, start: torch.Tensor) -> None:
        super().__init__()
        folds, outputs = start.shape
        joined = (tower.units if tower else 0) + (0 if readers is None else UNITS)
        self.tower, self.bias = tower, nn.Parameter(start[:, None].clone())
        self.from_text = initial(joined, folds, tower.units, outputs) if tower else None
        self.readers = None if readers is None else nn.Buffer(torch.tensor(readers, dtype=torch.float32))
        if readers is not None:
            width = readers.shape[2]
            self.reader_weight, self.reader_bias = initial(width, folds, width, UNITS), initial(width, folds, 1, UNITS)
            self.from_reader = initial(joined, folds, UNITS, outputs)

    def forward(self, batch: Batch) -> torch.Tensor:
        shared: torch.Tensor = self.bias
        if self.readers is not None:
            shared = shared.baddbmm(self.reader_bias, self.from_reader)
        if self.tower and self.from_text is not None:
            shared = take(shared.baddbmm(self.tower(batch.texts), self.from_text), batch.places)
        if self.readers is None:
            return shared
        return shared.baddbmm(take(self.readers, batch.readers), self.reader_weight @ self.from_reader)


class HubiMedium(nn.Module):
    """A learned embedding of each known reader, multiplied into the text's units."""

    def __init__(self, tower: DenseTower | LstmTower, readers: int, start: torch.Tensor) -> None:
        super().__init__()
        folds, outputs = start.shape
        self.tower, self.bias = tower, nn.Parameter(start[:, None].clone())
        # Zeros: a reader who is never seen in training stays the average reader.
        self.embedding = nn.Parameter(torch.zeros(folds, readers, tower.units))
        self.weight = initial(tower.units, folds, tower.units, outputs)

    def forward(self, batch: Batch) -> torch.Tensor:
        readers = nn.functional.softplus(take(self.embedding, batch.readers))
        return self.bias.baddbmm(take(self.tower(batch.texts), batch.places) * readers, self.weight)
