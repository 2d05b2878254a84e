"""Importance weights. At strength 1, topic and label are independent among the weighted texts."""

import numpy as np

from emobias.topics.association import log_lift
from emobias.topics.labelled import Labelled
from emobias.topics.mitigation import Mitigation

MAX_WEIGHT = 10


class Reweighting(Mitigation):
    does = "gives more weight to texts whose label is rare in their topic"

    def weights(self, train: Labelled) -> np.ndarray:
        lifts = log_lift(train)[train.topics]
        own = (lifts * train.targets).sum(axis=1) / np.maximum(train.targets.sum(axis=1), 1)
        weights = np.minimum(np.exp(-self.strength * own), MAX_WEIGHT)
        return weights / weights.mean()
