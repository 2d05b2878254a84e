"""What a reader model is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emobias.encoders.runtime import Runtime
from emobias.readers.features import Features
from emobias.readers.folds import Design
from emobias.readers.trials import Trial, run_trials
from emobias.readers.vectors import mean_pooled
from emobias.settings import StudySettings


@dataclass(frozen=True)
class Inputs:
    design: Design
    features: Features
    settings: StudySettings
    runtime: Runtime

    @cached_property
    def texts(self) -> np.ndarray:
        """As the paper's networks read them."""
        return mean_pooled(self.features.vectors, self.features.spec)

    def train(self, trials: Mapping[str, Trial], description: str = "Training a comparison") -> dict[str, np.ndarray]:
        return run_trials(self.design, trials, self.settings.networks, description, self.runtime.map_small)
