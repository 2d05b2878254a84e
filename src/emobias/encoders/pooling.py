"""From a transformer's states to one vector for each text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from emobias.encoders.batches import Tokens, in_batches, pad
from emobias.encoders.device import best_device

# Layer 10 of 12: the last two layers specialise in predicting masked words.
LATE_LAYER = -3


def text_vectors(model: Any, tokens: Sequence[Tokens], pad_id: int, cloze: bool) -> np.ndarray:
    """The mean over tokens. With a cloze: the mask's state, a late layer's mean, and the scores of a model's words."""

    def vectors(batch: Sequence[Tokens]) -> torch.Tensor:
        inputs = pad(batch, pad_id, best_device())
        output = model(**inputs, output_hidden_states=cloze)
        if not cloze:
            return mean_pool(output.last_hidden_state, inputs["attention_mask"])
        masks = range(len(batch)), [text.mask_at for text in batch]
        late = output.hidden_states[max(LATE_LAYER, -len(output.hidden_states))]
        parts = [output.hidden_states[-1][masks], mean_pool(late, inputs["attention_mask"])]
        if "logits" in output:
            parts.append(output.logits[masks] - output.logits[masks].mean(dim=1, keepdim=True))
        return torch.cat(parts, dim=1)

    return in_batches(vectors, tokens)


def mean_pool(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    weights = present.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(dim=1) / weights.sum(dim=1)
