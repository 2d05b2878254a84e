"""One function for each stage of dvc.yaml: read, call a method, write."""
