"""Gradient reversal for the probe: a dense layer over the frozen vectors, for many partitions as one batched model."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import nn

from emobias.encoders.device import repeatable, small_network_device
from emobias.encoders.linear import linear
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition, standard_deviations
from emobias.topics.classifiers.losses import label_loss, reverse_gradient, topic_loss

UNITS, DROPOUT = 64, 0.5
LEARNING_RATE, BATCH, EPOCHS, MIN_STEPS = 2e-3, 256, 8, 60


class DenseNetworks(nn.Module):
    def __init__(self, vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> None:
        super().__init__()
        # Its own generator, since several train at once. On the CPU, so that a GPU draws the same numbers.
        self.random = torch.Generator().manual_seed(dataset.seed)
        trains = [vectors[partition.train] for partition in partitions]
        means = np.stack([train.mean(axis=0) for train in trains])
        scales = np.stack([standard_deviations(train - mean) for train, mean in zip(trains, means, strict=True)])
        self.means, self.scales = nn.Buffer(torch.tensor(means)), nn.Buffer(torch.tensor(scales))
        count, width = means.shape
        self.dense, self.dense_bias = self._initial(width, count, UNITS, width), nn.Parameter(torch.zeros(count, UNITS))
        # The last row of a head is its bias.
        self.label_head = self._initial(UNITS, count, UNITS + 1, dataset.targets.shape[1])
        self.topic_head = self._initial(UNITS, count, UNITS + 1, max(int(dataset.topics.max()) + 1, 1))

    def _initial(self, fan_in: int, *shape: int) -> nn.Parameter:
        return nn.Parameter(torch.randn(shape, generator=self.random) * 0.3 / math.sqrt(fan_in))

    @property
    def weight(self) -> torch.Tensor:
        """With each partition's scaling folded in, so that all of them can read the same batch."""
        return self.dense / self.scales[:, None]

    def forward(self, vectors: torch.Tensor, reversal: float) -> tuple[torch.Tensor, torch.Tensor]:
        # The means go through the same product, and each partition's is then subtracted.
        products = linear(torch.cat([vectors, self.means]), self.weight.flatten(0, 1), None)
        of_texts, of_means = products.view(len(products), -1, UNITS).split([len(vectors), len(self.means)])
        units = (of_texts + (self.dense_bias - of_means.diagonal().T)).relu()
        if self.training:
            kept = torch.empty(units.shape).bernoulli_(1 - DROPOUT, generator=self.random)
            units = units * kept.div_(1 - DROPOUT).to(units.device)
        units = units.transpose(0, 1)
        labels = self.label_head[:, -1:].baddbmm(units, self.label_head[:, :-1])
        return labels, self.topic_head[:, -1:].baddbmm(reverse_gradient(units, reversal), self.topic_head[:, :-1])


def train_dense(vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> Iterator[DenseNetworks]:
    """Yields the networks after each epoch."""
    device, random = small_network_device(), np.random.default_rng(dataset.seed)
    networks = DenseNetworks(vectors, dataset, partitions).to(device)
    optimiser = torch.optim.AdamW(networks.parameters(), LEARNING_RATE, fused=True)
    used = np.stack([np.isin(np.arange(len(vectors)), partition.train) for partition in partitions])
    pool = np.flatnonzero(used.any(axis=0))
    inputs, targets, weights = (
        torch.tensor(a, dtype=torch.float32, device=device) for a in (vectors, dataset.targets, used)
    )
    topics = torch.tensor(dataset.topics, device=device)
    steps = max(math.ceil(len(pool) / BATCH), min(len(pool), math.ceil(MIN_STEPS / EPOCHS)))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS * steps)
    for _ in range(EPOCHS):
        networks.train()
        for rows in map(torch.from_numpy, np.array_split(random.permutation(pool), steps)):
            labels, guessed_topics = networks(inputs[rows], dataset.reversal or 0)
            losses = label_loss(labels, targets[rows], dataset.multi_label) + topic_loss(guessed_topics, topics[rows])
            optimiser.zero_grad()
            (losses * weights[:, rows]).mean(dim=1).sum().backward()
            optimiser.step()
            schedule.step()
        yield networks.eval()


@repeatable()
def dense_outcomes(vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]:
    """The partitions of one rotation. Each keeps the epoch of its own lowest validation loss."""
    rows = np.unique(np.concatenate([partition.scored for partition in partitions]))
    inputs, targets = (
        torch.tensor(vectors[rows], device=small_network_device()),
        torch.tensor(dataset.targets[rows]).float(),
    )
    validating = torch.tensor(np.stack([np.isin(rows, partition.validation) for partition in partitions]))
    history, losses = [], []
    for networks in train_dense(vectors, dataset, partitions):
        with torch.no_grad():
            history.append(networks(inputs, 0)[0].cpu())
        losses.append((label_loss(history[-1], targets, dataset.multi_label) * validating).sum(dim=1))
    best = torch.stack(losses).argmin(dim=0).tolist()
    return [
        Outcome(history[epoch][index].numpy()[np.searchsorted(rows, partition.scored)], epoch + 1)
        for index, (partition, epoch) in enumerate(zip(partitions, best, strict=True))
    ]


@repeatable()
def fit_dense(
    vectors: np.ndarray, dataset: Dataset, partition: Partition, epochs: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The weights and intercepts of both layers."""
    *_, networks = islice(train_dense(vectors, dataset, [partition]), epochs)
    parts = networks.weight, networks.dense_bias, networks.means, networks.label_head
    weight, bias, mean, head = (tensor[0].detach().cpu().numpy() for tensor in parts)
    return [(weight.T, bias - weight @ mean), (head[:-1], head[-1])]
