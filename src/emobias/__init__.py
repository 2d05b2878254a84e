"""Measure and handle two biases in emotion data: who read the text, and what the corpus is about."""

from importlib import import_module
from typing import Any

from emobias.core import offline

__version__ = "0.2.0"

offline.turn_telemetry_off()


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `--help` and a served model don't pay for it."""
    if name not in ("run", "inspect", "load", "EmobiasError"):
        raise AttributeError(f"module 'emobias' has no attribute '{name}'")
    return getattr(import_module("emobias.api"), name)
