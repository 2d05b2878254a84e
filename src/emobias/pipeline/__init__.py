"""Typed parameters, stages and workspaces."""
