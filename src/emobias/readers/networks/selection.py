"""Which weights each fold ends with. A fold's choice rests on its own dev loss alone, so folds don't mix."""

import math
from collections.abc import Callable

import torch

# Over a longer epoch, the paper's constant rate leaves the weights circling the optimum, and their mean lies nearer.
LONG_EPOCH_STEPS = 50
# A share of the loss: some 0.05 points of R².
PROGRESS = 0.001


class Selection:
    def __init__(self, weights: list[torch.Tensor], steps: int, patience: int) -> None:
        """`steps` is the length of an epoch, and `patience` is in steps too."""
        self.weights, self.patience, self.taken = weights, math.ceil(patience / steps), 0
        self.best, self.means = ([weight.detach().clone() for weight in weights] for _ in range(2))
        self.memory = steps / 3 if steps >= LONG_EPOCH_STEPS else None
        self.lowest = self.to_beat = weights[0].new_full((len(weights[0]),), torch.inf)
        self.waited = torch.zeros_like(self.lowest)

    @property
    def finished(self) -> bool:
        return bool((self.waited >= self.patience).all())

    @torch.no_grad()
    def after_step(self) -> None:
        self.taken += 1
        if self.memory:
            for mean, weight in zip(self.means, self.weights, strict=True):
                mean.lerp_(weight, 1 / min(self.taken, self.memory))

    @torch.no_grad()
    def after_epoch(self, dev_losses: Callable[[], torch.Tensor]) -> None:
        latest = [weight.data for weight in self.weights]
        self.put(candidates := self.means if self.memory else latest)
        losses, going = dev_losses(), self.waited < self.patience
        self.put(latest)
        # A fold without dev rows ties with itself each time, and so keeps its last weights.
        improved = (going & (losses <= self.lowest)).nonzero().flatten()
        for kept, weight in zip(self.best, candidates, strict=True):
            kept[improved] = weight[improved]
        progressed = going & (losses <= self.to_beat)
        self.lowest = torch.fmin(self.lowest, losses)
        self.to_beat = torch.where(progressed, losses * (1 - PROGRESS), self.to_beat)
        self.waited = torch.where(progressed, 0, self.waited + 1)

    def put(self, values: list[torch.Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.data = value
