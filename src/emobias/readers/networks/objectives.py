"""The two tasks. Each gives its loss's gradient directly, which spares autograd several passes over the outputs.

They overwrite the outputs that they are given.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from emobias.encoders.linear import linear


class Objective(nn.Module):
    def __init__(self, targets: np.ndarray) -> None:
        super().__init__()
        table = np.zeros((2, len(targets) + 1, targets.shape[1]), np.float32)
        table[0, :-1], table[1, :-1] = np.nan_to_num(targets), ~np.isnan(targets)
        self.targets, self.given = (nn.Buffer(half) for half in torch.from_numpy(table))

    def lookup(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Targets, and weights that are 0 for padding and for dimensions that weren't rated."""
        targets, given = (table.index_select(0, rows.flatten()) for table in (self.targets, self.given))
        return targets.view(*rows.shape, -1), given.view(*rows.shape, -1)


class Regression(Objective):
    """Squared error."""

    def constant(self, rows: torch.Tensor) -> torch.Tensor:
        return self.targets[rows].sum(dim=0) / self.given[rows].sum(dim=0).clamp(min=1)

    def losses(self, outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return (outputs - targets).square()

    def gradient(self, outputs: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        return outputs.sub_(targets).mul_(weights)

    def decide(self, outputs: torch.Tensor) -> torch.Tensor:
        return outputs.clamp(0, 1)


class Classification(Objective):
    """A cross-entropy for each dimension, over that dimension's own block of outputs."""

    def __init__(self, targets: np.ndarray, classes: Sequence[int], probabilities: bool = False) -> None:
        super().__init__(targets + np.cumsum([0, *classes[:-1]]))
        self.classes, self.probabilities = list(classes), probabilities
        self.blocks = nn.Buffer(torch.block_diag(*(torch.ones(1, count) for count in classes)))

    def constant(self, rows: torch.Tensor) -> torch.Tensor:
        counts = self.targets[rows].long().flatten().bincount(self.given[rows].flatten(), sum(self.classes)) + 1.0
        return (counts / (counts @ self.blocks.T @ self.blocks)).log()

    def losses(self, outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        odds = self._odds(outputs)
        return (linear(odds, self.blocks, None) / odds.gather(2, targets.long())).log()

    def gradient(self, outputs: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        odds = self._odds(outputs)
        shares = linear(weights / linear(odds, self.blocks, None), self.blocks.T, None)
        return odds.mul_(shares).scatter_add_(2, targets.long(), -weights)

    def decide(self, outputs: torch.Tensor) -> torch.Tensor:
        blocks = outputs.split(self.classes, dim=2)
        if self.probabilities:
            return torch.cat([block.softmax(dim=2) for block in blocks], dim=2)
        return torch.stack([block.argmax(dim=2) for block in blocks], dim=2).float()

    def _odds(self, outputs: torch.Tensor) -> torch.Tensor:
        # The bound keeps a ratio of two odds inside float32, in place of subtracting each block's maximum.
        # torch's exp2 is several times as fast as its exp.
        return outputs.clamp_(-40, 40).mul_(math.log2(math.e)).exp2_()
