"""The paper's classifier: an encoder, a dense layer and a head. It needs only torch, numpy and transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from emobias.encoders.batches import Tokens, in_batches, pad
from emobias.encoders.device import has_bfloat16
from emobias.encoders.linear import quickened
from emobias.encoders.pooling import mean_pool

DENSE_UNITS, DROPOUT = 768, 0.5


class Network(nn.Module):
    def __init__(self, encoder: Any, classes: int) -> None:
        super().__init__()
        self.encoder, self.pad_id = quickened(encoder), encoder.config.pad_token_id or 0
        self.dense = nn.Sequential(nn.Linear(encoder.config.hidden_size, DENSE_UNITS), nn.ReLU(), nn.Dropout(DROPOUT))
        self.head = nn.Linear(DENSE_UNITS, classes)

    def forward(self, tokens: Sequence[Tokens]) -> torch.Tensor:
        """The dense layer's units."""
        device = self.head.weight.device
        inputs = pad(tokens, self.pad_id, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            output = self.encoder(**inputs)
        pooled = output.get("pooler_output")
        if pooled is None:
            pooled = mean_pool(output.last_hidden_state, inputs["attention_mask"])
        return self.dense(pooled.float())

    def scores(self, tokens: Sequence[Tokens]) -> np.ndarray:
        self.eval()
        if not tokens:
            return np.empty((0, self.head.out_features), dtype=np.float32)
        return in_batches(lambda batch: self.head(self(batch)), tokens)
