"""Checks that stop the pipeline."""
