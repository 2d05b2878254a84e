"""A file for each stage of dvc.yaml, with `run(job)`: a load, one call of the library, and a save."""
