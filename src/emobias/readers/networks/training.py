"""Training one architecture on all the folds of a split at once."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

from emobias.encoders.device import repeatable, small_network_device
from emobias.readers.networks.batches import Batch, make_batch, rows_by_text, shuffled_runs
from emobias.readers.networks.models import HubiMedium, JoinedNetwork
from emobias.readers.networks.objectives import Classification, Regression
from emobias.readers.networks.plan import Training
from emobias.readers.networks.selection import Selection
from emobias.readers.networks.towers import tower_for

EVALUATION_ROWS = 20_000
# torch's defaults.
ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}


def predict(training: Training, network: nn.Module, objective: Regression | Classification) -> np.ndarray:
    """For each fold's held-out rows in turn."""
    width = sum(training.classes or ()) if training.probabilities else training.targets.shape[1]
    predictions = np.empty((int(training.held_out.sum()), width), dtype=np.float32)
    wanted = np.flatnonzero(training.held_out)
    starts = np.arange(len(training.held_out))[:, None] * len(training.texts)
    with torch.no_grad():
        for batch in _batches(training, training.held_out):
            rows = batch.rows.cpu().numpy()
            real = rows < len(training.texts)
            predictions[np.searchsorted(wanted, (rows + starts)[real])] = (
                objective.decide(network(batch)).cpu().numpy()[real]
            )
    return predictions


@repeatable()
def fit(training: Training) -> tuple[nn.Module, Regression | Classification]:
    """Adam treats each weight alone, so folds don't mix."""
    device, random = small_network_device(), np.random.default_rng(training.seed)
    objective = (
        Classification(training.targets, training.classes, training.probabilities)
        if training.classes
        else Regression(training.targets)
    )
    start = torch.stack([objective.constant(torch.tensor(np.flatnonzero(rows))) for rows in training.train])
    torch.manual_seed(training.seed)
    network = _build(training, start)
    network, objective = network.to(device), objective.to(device)
    parameters: list[torch.Tensor] = list(network.parameters())
    # As a function: torch's optimiser classes spend a second importing its compiler, and a tenth of each step.
    means, squares = ([torch.zeros_like(weight) for weight in parameters] for _ in range(2))
    state: tuple[Any, Any, Any, Any] = means, squares, [], [torch.zeros((), device=device) for _ in parameters]

    rows, used = np.flatnonzero(training.train.any(axis=0)), np.ascontiguousarray(training.train.T)
    epochs, steps = training.schedule()
    dev_batches = _batches(training, training.dev)
    # A text layer overfits a small corpus within a few epochs. Without one, a network is linear and goes on improving.
    patience_epochs = epochs if training.text_inputs is None else training.patience_epochs
    selection = Selection(parameters, steps, min(training.patience, patience_epochs * steps))

    def dev_losses() -> torch.Tensor:
        network.eval()
        losses = torch.zeros(len(training.train), device=device)
        for batch in dev_batches:
            targets, weights = objective.lookup(batch.rows)
            losses += (objective.losses(network(batch), targets) * weights).sum(dim=(1, 2))
        return losses

    for _ in range(epochs):
        network.train()
        for piece in shuffled_runs(rows, training.texts, steps, random):
            batch = make_batch(piece, used, training.readers, training.texts, device)
            outputs = network(batch)
            # Of the summed loss, since Adam's steps don't depend on a gradient's scale.
            gradient = objective.gradient(outputs.detach(), *objective.lookup(batch.rows))
            gradients = [one.contiguous() for one in torch.autograd.grad(outputs, parameters, gradient)]
            with torch.no_grad():
                adam(parameters, gradients, *state, lr=training.learning_rate, fused=True, **ADAM)
            selection.after_step()
        selection.after_epoch(dev_losses)
        if selection.finished:
            break
    selection.put(selection.best)
    return network, objective


def _build(training: Training, start: torch.Tensor) -> nn.Module:
    tower = None if training.text_inputs is None else tower_for(training.text_inputs, len(start))
    if tower and training.embed_readers:
        return HubiMedium(tower, int(training.readers.max()) + 1, start)
    return JoinedNetwork(tower, training.reader_inputs, start)


def _batches(training: Training, used: np.ndarray) -> list[Batch]:
    pieces = rows_by_text(used, training.texts, EVALUATION_ROWS)
    return [make_batch(rows, used.T, training.readers, training.texts, small_network_device()) for rows in pieces]
