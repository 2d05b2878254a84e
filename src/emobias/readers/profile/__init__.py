"""Fitting the profile model, which `emobias.inference.profile` defines."""
