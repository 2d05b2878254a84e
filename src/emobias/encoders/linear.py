"""Linear layers in float32, through oneDNN.

On x86, torch multiplies matrices with MKL, which uses AVX-512 only on Intel's processors. oneDNN, which torch also
ships, uses it wherever it exists: twice as fast on AMD's.
"""

from typing import Any

import torch
from torch import nn

HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _product(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        context.save_for_backward(rows, weight)
        return _product(rows, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (rows, weight), (of_rows, of_weight, of_bias) = context.saved_tensors, context.needs_input_grad
        return (
            _product(gradient, weight.T) if of_rows else None,
            _product(gradient.T, rows.T) if of_weight else None,
            gradient.sum(dim=0) if of_bias else None,
        )


def linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    if not (HAS_ONEDNN and inputs.is_cpu and inputs.numel()):
        return nn.functional.linear(inputs, weight, bias)
    return _Product.apply(inputs.reshape(-1, inputs.shape[-1]), weight, bias).view(*inputs.shape[:-1], -1)


class _Linear(nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return linear(inputs, self.weight, self.bias)


class _FrozenLinear(nn.Linear):
    """Its weights are laid out for oneDNN once. On a single text, doing so each time is a third of a product."""

    packed: torch.Tensor

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return _product(inputs, self.packed, self.bias)


def quickened(model: Any, frozen: bool = False) -> Any:
    """The same model, with the same weights under the same names."""
    for module in model.modules():
        if type(module) is not nn.Linear:
            continue
        if frozen and HAS_ONEDNN and module.weight.is_cpu:
            module.__class__, module.packed = _FrozenLinear, torch.ops.mkldnn._reorder_linear_weight(module.weight.data)
        else:
            module.__class__ = _Linear
    return model
