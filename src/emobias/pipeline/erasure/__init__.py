"""Erasing readers who withdraw their consent, from all that a workspace holds."""
