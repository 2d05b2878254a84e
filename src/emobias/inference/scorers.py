"""From texts to a score for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from emobias.core.stored import Array
from emobias.encoders import hub
from emobias.encoders.spec import Encoder, EncoderSpec

if TYPE_CHECKING:
    from emobias.inference.network import Network


@dataclass(frozen=True)
class ProbeScorer:
    encoder: EncoderSpec
    layers: tuple[tuple[Array, Array], ...]
    """Weights and intercepts, with a ReLU between one layer and the next."""

    def __call__(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        units = encoder(self.encoder, texts).astype(float)
        for depth, (weights, intercepts) in enumerate(self.layers):
            units = (np.maximum(units, 0) if depth else units) @ weights + intercepts
        return units


@dataclass(frozen=True)
class TunedScorer:
    encoder: EncoderSpec
    weights: dict[str, Array]

    @cached_property
    def _network(self) -> "Network":
        import torch
        from transformers import AutoConfig, AutoModel

        from emobias.encoders.device import best_device
        from emobias.inference.network import Network

        encoder = AutoModel.from_config(hub.load(AutoConfig, self.encoder), dtype=torch.float32)
        network = Network(encoder, len(self.weights["head.bias"]))
        network.load_state_dict({name: torch.tensor(weight) for name, weight in self.weights.items()})
        return network.to(best_device())

    def __call__(self, texts: Sequence[str], encoder: Encoder) -> np.ndarray:
        from emobias.encoders.transformer import tokens_of

        return self._network.scores(tokens_of(self.encoder, texts))


Scorer = ProbeScorer | TunedScorer
