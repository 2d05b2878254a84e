"""From a transformer's states to one vector for each text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from emobias.encoders.batches import Tokens, in_batches, pad
from emobias.encoders.device import best_device

# Layer 10 of 12: the last two layers specialise in predicting masked words.
LATE_LAYER = -3
Pool = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""From texts × tokens × units, and a weight for each token that is 0 for padding, to texts × units."""


def mean_pool(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    weights = present.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(dim=1) / weights.sum(dim=1).clamp(min=1)


def _positions(present: torch.Tensor) -> torch.Tensor:
    return present * torch.arange(1, present.shape[1] + 1, device=present.device)


# Under the names that sentence-transformers gives them.
POOLS: dict[str, Pool] = {
    "mean": mean_pool,
    "cls": lambda states, present: states[range(len(states)), present.argmax(dim=1)],
    "lasttoken": lambda states, present: states[range(len(states)), _positions(present).argmax(dim=1)],
    "max": lambda states, present: states.masked_fill(present.unsqueeze(-1) == 0, -torch.inf).amax(dim=1),
    "weightedmean": lambda states, present: mean_pool(states, _positions(present)),
    "mean_sqrt_len_tokens": lambda states, present: mean_pool(states, present) * present.sum(1, keepdim=True).sqrt(),
}


def joined_pools(modes: Sequence[str], skipped: int, head: torch.nn.Module) -> Pool:
    """Without the first `skipped` tokens, and then through `head`."""

    def pool(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        present = (_positions(present) > skipped).long()
        return head(torch.cat([POOLS[mode](states, present) for mode in modes], dim=1))

    return pool


def text_vectors(model: Any, tokens: Sequence[Tokens], pad_id: int, cloze: bool, pool: Pool = mean_pool) -> np.ndarray:
    """The last layer, pooled. With a cloze: the mask's state, a late layer's mean, and some words' scores."""

    def vectors(batch: Sequence[Tokens]) -> torch.Tensor:
        inputs = pad(batch, pad_id, best_device())
        output = model(**inputs, output_hidden_states=cloze)
        if not cloze:
            return pool(output.last_hidden_state, inputs["attention_mask"])
        masks = range(len(batch)), [text.mask_at for text in batch]
        late = output.hidden_states[max(LATE_LAYER, -len(output.hidden_states))]
        parts = [output.hidden_states[-1][masks], mean_pool(late, inputs["attention_mask"])]
        if "logits" in output:
            parts.append(output.logits[masks] - output.logits[masks].mean(dim=1, keepdim=True))
        return torch.cat(parts, dim=1)

    return in_batches(vectors, tokens)
