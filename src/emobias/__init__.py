"""Measure and handle two biases in emotion data: who read the text, and what the corpus is about."""

from emobias.core import offline

__version__ = "0.1.0"

offline.turn_telemetry_off()
