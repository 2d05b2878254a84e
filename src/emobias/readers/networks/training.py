"""Training one architecture on all the folds of a split at once."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from emobias.encoders.device import best_device
from emobias.encoders.sequences import WordSequences
from emobias.readers.networks.batches import Batch, make_batch, rows_by_text, shuffled_runs
from emobias.readers.networks.models import HubiMedium, JoinedNetwork
from emobias.readers.networks.objectives import Classification, Regression
from emobias.readers.networks.towers import tower_for

EVALUATION_ROWS = 20_000


@dataclass(frozen=True)
class Training:
    text_inputs: np.ndarray | WordSequences | None
    reader_inputs: np.ndarray | None
    """Folds × readers × features."""
    readers: np.ndarray
    texts: np.ndarray
    targets: np.ndarray
    """Ratings × dimensions: on 0..1, or the index of the class; NaN where there is none."""
    classes: tuple[int, ...] | None
    """How many each dimension has; None for regression."""
    train: np.ndarray
    """Folds × ratings, as are `dev` and `held_out`."""
    dev: np.ndarray
    held_out: np.ndarray
    learning_rate: float
    batch_size: int
    epochs: int
    min_steps: int
    seed: int
    embed_readers: bool = False


def train_and_predict(training: Training) -> np.ndarray:
    """Predictions for each fold's held-out rows in turn."""
    network, objective = fit(training)
    predictions = np.empty((int(training.held_out.sum()), training.targets.shape[1]), dtype=np.float32)
    wanted = np.flatnonzero(training.held_out)
    starts = np.arange(len(training.held_out))[:, None] * len(training.texts)
    with torch.no_grad():
        for batch in _batches(training, training.held_out):
            places = np.searchsorted(wanted, (batch.rows.cpu().numpy() + starts)[batch.real.cpu().numpy()])
            predictions[places] = objective.decide(network(batch))[batch.real].cpu().numpy()
    return predictions


def fit(training: Training) -> tuple[nn.Module, Regression | Classification]:
    """Each fold ends with the weights of its own lowest dev loss. Adam treats each weight alone, so folds don't mix."""
    device, random = best_device(), np.random.default_rng(training.seed)
    objective = Classification(training.targets, training.classes) if training.classes else Regression(training.targets)
    start = torch.stack([objective.constant(torch.tensor(np.flatnonzero(rows))) for rows in training.train])
    torch.manual_seed(training.seed)
    network = _build(training, start)
    network, objective = network.to(device), objective.to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=training.learning_rate, fused=True)

    rows = np.flatnonzero(training.train.any(axis=0))
    steps = math.ceil(training.train.sum(axis=1).mean() / training.batch_size)
    dev_batches = _batches(training, training.dev)
    best = [weight.detach().clone() for weight in network.parameters()]
    lowest = torch.full((len(training.train),), torch.inf, device=device)
    for _ in range(max(training.epochs, math.ceil(training.min_steps / steps))):
        network.train()
        for piece in shuffled_runs(rows, training.texts, steps, random):
            batch = make_batch(piece, training.train, training.readers, training.texts, device)
            outputs = network(batch)
            targets, weights = objective.lookup(batch.rows, batch.real)
            optimiser.zero_grad()
            outputs.backward(objective.gradient(outputs.detach(), targets, weights.div_(training.batch_size)))
            optimiser.step()
        network.eval()
        with torch.no_grad():
            loss = torch.zeros_like(lowest)
            for batch in dev_batches:
                targets, weights = objective.lookup(batch.rows, batch.real)
                loss += (objective.losses(network(batch), targets) * weights).sum(dim=(1, 2))
            # A fold without dev rows ties with itself each time, and so keeps its last weights.
            improved = (loss <= lowest).nonzero().flatten()
            lowest = torch.fmin(lowest, loss)
            for kept, weight in zip(best, network.parameters(), strict=True):
                kept[improved] = weight[improved]
    for kept, weight in zip(best, network.parameters(), strict=True):
        weight.data = kept
    return network, objective


def _build(training: Training, start: torch.Tensor) -> nn.Module:
    tower = None if training.text_inputs is None else tower_for(training.text_inputs, len(start))
    if tower and training.embed_readers:
        return HubiMedium(tower, int(training.readers.max()) + 1, start)
    return JoinedNetwork(tower, training.reader_inputs, start)


def _batches(training: Training, used: np.ndarray) -> list[Batch]:
    pieces = rows_by_text(used, training.texts, EVALUATION_ROWS)
    return [make_batch(rows, used, training.readers, training.texts, best_device()) for rows in pieces]
