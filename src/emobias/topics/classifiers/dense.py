"""Gradient reversal for the probe: a dense layer over the frozen vectors, for many partitions as one batched model."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import nn

from emobias.encoders.device import best_device
from emobias.encoders.linear import linear
from emobias.topics.classifiers.datasets import Dataset, Outcome, Partition, standard_deviations
from emobias.topics.classifiers.losses import label_loss, reverse_gradient, topic_loss

UNITS, DROPOUT = 64, 0.5
LEARNING_RATE, BATCH, EPOCHS, MIN_STEPS = 2e-3, 256, 8, 60


class DenseNetworks(nn.Module):
    def __init__(self, vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> None:
        super().__init__()
        torch.manual_seed(dataset.seed)
        means = np.stack([vectors[partition.train].mean(axis=0) for partition in partitions])
        scales = [
            standard_deviations(vectors[partition.train] - mean)
            for partition, mean in zip(partitions, means, strict=True)
        ]
        self.means, self.scales = nn.Buffer(torch.tensor(means)), nn.Buffer(torch.tensor(np.stack(scales)))
        self.dense = nn.Parameter(
            torch.randn(len(partitions), UNITS, vectors.shape[1]) * 0.3 / math.sqrt(vectors.shape[1])
        )
        self.dense_bias = nn.Parameter(torch.zeros(len(partitions), UNITS))
        # The last row of a head is its bias.
        self.label_head, self.topic_head = (
            nn.Parameter(torch.randn(len(partitions), UNITS + 1, outputs) * 0.3 / math.sqrt(UNITS))
            for outputs in (dataset.targets.shape[1], max(int(dataset.topics.max()) + 1, 1))
        )

    def first_layer(self) -> tuple[torch.Tensor, torch.Tensor]:
        """With each partition's standardising folded in, so that all of them can read the same batch."""
        weight = self.dense / self.scales[:, None]
        return weight, self.dense_bias - (weight @ self.means[..., None])[..., 0]

    def forward(self, vectors: torch.Tensor, reversal: float) -> tuple[torch.Tensor, torch.Tensor]:
        weight, bias = self.first_layer()
        units = linear(vectors, weight.flatten(0, 1), bias.flatten()).relu()
        units = nn.functional.dropout(units, DROPOUT, self.training).view(len(vectors), -1, UNITS).transpose(0, 1)
        labels = self.label_head[:, -1:].baddbmm(units, self.label_head[:, :-1])
        return labels, self.topic_head[:, -1:].baddbmm(reverse_gradient(units, reversal), self.topic_head[:, :-1])


def train_dense(vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> Iterator[DenseNetworks]:
    """Yields the networks after each epoch."""
    device, random = best_device(), np.random.default_rng(dataset.seed)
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


def dense_outcomes(vectors: np.ndarray, dataset: Dataset, partitions: Sequence[Partition]) -> list[Outcome]:
    """The partitions of one rotation. Each keeps the epoch of its own lowest validation loss."""
    rows = np.unique(np.concatenate([partition.scored for partition in partitions]))
    inputs, targets = torch.tensor(vectors[rows], device=best_device()), torch.tensor(dataset.targets[rows]).float()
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


def fit_dense(
    vectors: np.ndarray, dataset: Dataset, partition: Partition, epochs: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The weights and intercepts of both layers."""
    *_, networks = islice(train_dense(vectors, dataset, [partition]), epochs)
    weight, bias, head = (tensor[0].detach().cpu().numpy() for tensor in (*networks.first_layer(), networks.label_head))
    return [(weight.T, bias), (head[:-1], head[-1])]
