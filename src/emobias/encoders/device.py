"""Where torch computes."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

CPU = torch.device("cpu")


@cache
def best_device() -> torch.device:
    """For a transformer: a CUDA card, or else Apple's GPU. EMOBIAS_DEVICE=cpu leaves both alone."""
    if os.environ.get("EMOBIAS_DEVICE") == "cpu":
        return CPU
    if not (kind := "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None):
        return CPU
    # cuBLAS reads this when it starts, and repeats its results only with it.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        ones = torch.ones(8, 8, device=kind)
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:  # torch also calls a card available that its build has no code for.
        warnings.warn(f"Using the CPU, since torch can't use the GPU: {str(error).splitlines()[0]}", stacklevel=2)
        return CPU
    return torch.device(kind)


def small_network_device() -> torch.device:
    """Apple's GPU has no float64, so only transformers run there."""
    return best_device() if best_device().type == "cuda" else CPU


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Older cards emulate it, which is slower than float32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def repeatable() -> Iterator[None]:
    """For a training. CUDA's fastest kernels add gradients in no fixed order, and training amplifies the rounding."""
    with ExitStack() as stack:
        if best_device().type == "cuda":
            if not torch.are_deterministic_algorithms_enabled():
                torch.use_deterministic_algorithms(True, warn_only=True)
                stack.callback(torch.use_deterministic_algorithms, False)
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))  # The fused ones would only warn.
        yield
