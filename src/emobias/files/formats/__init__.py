"""Bytes to a table, whose cells are all text. A nested value is JSON."""
