"""Fine-tuning an encoder by the paper's recipe (Appendix A). It needs only torch, numpy and transformers."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from emobias.encoders.batches import Tokens
from emobias.encoders.device import best_device, repeatable
from emobias.inference.network import DENSE_UNITS, Network
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition
from emobias.topics.classifiers.losses import label_loss, reverse_gradient, topic_loss

# Texts are sorted by length within pools of this many batches: little padding, and still new batches each epoch.
POOL_BATCHES = 20


@dataclass(frozen=True)
class Tuning:
    dataset: Dataset
    partition: Partition
    tokens: Sequence[Tokens]
    learning_rate: float
    weight_decay: float
    batch_size: int
    epochs: int
    patience: int

    def start(self, encoder: Any) -> Network:
        return Network(encoder, self.dataset.targets.shape[1]).to(best_device())

    def steps(self, network: Network) -> Iterator[bool]:
        """Trains, and yields after each step whether it ended an epoch."""
        dataset, partition, device = self.dataset, self.partition, best_device()
        topic_head = nn.Linear(DENSE_UNITS, max(int(dataset.topics.max()) + 1, 1)).to(device)
        parameters = [*network.parameters(), *topic_head.parameters()]
        optimiser = torch.optim.AdamW(parameters, self.learning_rate, weight_decay=self.weight_decay, fused=True)
        weights = np.ones(len(partition.train)) if partition.weights is None else partition.weights
        random = np.random.default_rng([dataset.seed, partition.rotation])
        for _ in range(self.epochs):
            batches = self._batches(random)
            for batch in batches:
                rows = partition.train[batch]
                units = network.train()([self.tokens[row] for row in rows])
                losses = label_loss(network.head(units), units.new_tensor(dataset.targets[rows]), dataset.multi_label)
                if dataset.reversal is not None:
                    guesses = topic_head(reverse_gradient(units, dataset.reversal))
                    losses = losses + topic_loss(guesses, torch.tensor(dataset.topics[rows], device=device))
                optimiser.zero_grad()
                (losses * units.new_tensor(weights[batch])).mean().backward()
                optimiser.step()
                yield batch is batches[-1]

    @repeatable()
    def outcome(self, network: Network) -> Outcome:
        """Stops early on the validation score, and gives the scores of its best epoch."""
        truth, best, best_epoch, weights = self.dataset.targets[self.partition.validation], -1.0, 0, {}
        for epoch, _ in enumerate(filter(None, self.steps(network)), 1):
            scores = network.scores([self.tokens[row] for row in self.partition.validation])
            said = scores > 0 if self.dataset.multi_label else scores == scores.max(axis=1, keepdims=True)
            if (accuracy := (said == truth).mean() if len(truth) else epoch) > best:
                best, best_epoch = accuracy, epoch
                weights = {name: weight.clone() for name, weight in network.state_dict().items()}
            elif epoch - best_epoch >= self.patience:
                break
        network.load_state_dict(weights)
        return Outcome(network.scores([self.tokens[row] for row in self.partition.scored]), best_epoch)

    def seconds_per_text(self, network: Network) -> float:
        """Timed on a few real steps, after one that sets up the optimiser."""
        ticks = [time.perf_counter() for _ in zip(range(5), self.steps(network), strict=False)]
        return (ticks[-1] - ticks[0]) / max(len(ticks) - 1, 1) / self.batch_size

    def _batches(self, random: np.random.Generator) -> list[np.ndarray]:
        order = random.permutation(len(self.partition.train))
        lengths = np.array([len(self.tokens[row].ids) for row in self.partition.train[order]])
        order = order[np.lexsort((lengths, np.arange(len(order)) // (POOL_BATCHES * self.batch_size)))]
        return [
            order[start : start + self.batch_size]
            for start in random.permutation(np.arange(0, len(order), self.batch_size))
        ]
