"""Opt-in comparisons on the same folds: a known-reader baseline, and the paper's future work."""

from collections.abc import Sequence

import numpy as np

from emobias.core.parallel import Map, map_on_cores
from emobias.readers.folds import Design
from emobias.readers.scenarios import Trial, run_trials
from emobias.readers.settings import Recipe, Study


def run_studies(
    design: Design,
    texts: np.ndarray,
    profile_texts: np.ndarray,
    peb: np.ndarray,
    studies: Sequence[Study],
    recipe: Recipe | None = None,
    map_tasks: Map = map_on_cores,
) -> dict[str, np.ndarray]:
    """Regression predictions. "unknown_history" isn't here, since it needs no network."""
    trials, places = {}, range(len(design.dimensions))
    if "known_readers" in studies:
        trials["HuBi-Medium"] = Trial("regression", texts, embed_readers=True)
    if "same_vectors" in studies:
        trials["TXT+PEB on PROFILE's vectors"] = Trial("regression", profile_texts, peb)
    if "peb_components" in studies:
        trials |= {
            f"TXT+PEB of {design.dimensions[d].name} alone": Trial("regression", texts, peb[..., [d]]) for d in places
        }
    alone = {str(d): Trial("regression", texts, peb, dimension=d) for d in places if "single_task" in studies}
    predictions = run_trials(design, trials | alone, recipe or Recipe(), "Training the comparisons", map_tasks)
    if alone:
        predictions["TXT+PEB, one model for each dimension"] = np.hstack([predictions.pop(name) for name in alone])
    return predictions
