"""Prefect flows over the pipeline, their deployments, and the servers that show them."""
