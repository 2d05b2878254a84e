"""MLflow: packaging, tracking and promotion."""
