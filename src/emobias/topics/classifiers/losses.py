"""The label loss and the reversed topic loss, which the probe's dense layer and fine-tuning share."""

import torch
from torch.nn import functional


def reverse_gradient(units: torch.Tensor, strength: float) -> torch.Tensor:
    """The same values, with the gradient multiplied by -strength (Ganin & Lempitsky 2015)."""
    return units.detach() - strength * (units - units.detach())


def label_loss(logits: torch.Tensor, targets: torch.Tensor, multi_label: bool) -> torch.Tensor:
    """For each text. The paper's appendix swaps the names of these two losses."""
    if multi_label:
        return functional.binary_cross_entropy_with_logits(logits, targets.expand_as(logits), reduction="none").mean(-1)
    return -(logits.log_softmax(-1) * targets).sum(-1)


def topic_loss(logits: torch.Tensor, topics: torch.Tensor) -> torch.Tensor:
    """For each text; 0 for an outlier."""
    return label_loss(logits, (topics[:, None] == torch.arange(logits.shape[-1], device=topics.device)).float(), False)
