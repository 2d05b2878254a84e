"""Where torch computes."""

import os
import warnings
from functools import cache

import torch


@cache
def best_device() -> torch.device:
    """The GPU where torch can use one. CUDA_VISIBLE_DEVICES chooses among several, or none."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # cuBLAS reads this when it starts, and repeats its results only with it.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        torch.ones(1, device="cuda").add_(1).item()
    except RuntimeError as error:  # torch also calls a card available that its build has no code for.
        warnings.warn(f"Using the CPU, since torch can't use the GPU: {str(error).splitlines()[0]}", stacklevel=2)
        return torch.device("cpu")
    return torch.device("cuda")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Older cards emulate it, which is slower than float32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
