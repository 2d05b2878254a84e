"""What a reader model is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from emobias.encoders.runtime import Runtime
from emobias.readers.design import Design
from emobias.readers.features import Features
from emobias.readers.trials import Trial, run_trials
from emobias.settings import StudySettings
from emobias.text_model.vectors import mean_pooled

if TYPE_CHECKING:  # The paper's grid mustn't depend on PROFILE's code.
    from emobias.text_model.basis import FittedBasis


@dataclass(frozen=True)
class Inputs:
    design: Design
    features: Features
    settings: StudySettings
    runtime: Runtime
    bases: "Sequence[FittedBasis]" = ()
    """The texts as PROFILE reads them, for each split."""

    @cached_property
    def texts(self) -> np.ndarray:
        """As the paper's networks read them."""
        return mean_pooled(self.features.vectors, self.features.spec)

    def train(self, trials: Mapping[str, Trial], description: str = "Training a comparison") -> dict[str, np.ndarray]:
        return run_trials(self.design, trials, self.settings.networks, description, self.runtime.map_networks)
