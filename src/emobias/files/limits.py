"""The largest input that is read. docs/data.md states the same figures."""

FILE_BYTES = 2_000_000_000
WHOLE_FILE_BYTES = 500_000_000
"""Workbooks and JSON documents can't be read in pieces, and grow several times over in memory."""
COLUMNS = 20_000
TEXT_CHARACTERS = 100_000
DIMENSIONS = 60
"""A reader's profile has a covariance over twice as many, so its memory grows with their square."""
CLASSES = 1_000
