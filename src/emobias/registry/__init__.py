"""Saved models, MLflow tracking and promotion."""
