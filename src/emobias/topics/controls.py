"""What a held-out topic is compared with: a training set that loses as many texts, but at random."""

from dataclasses import dataclass

import numpy as np

from emobias.topics.labelled import Labelled

SIZE_CONTROL, LABEL_CONTROL = "control", "label_control"


@dataclass(frozen=True)
class Control:
    name: str
    """LABEL_CONTROL also keeps the mix of labels that the topic would have taken away."""
    seed: int
    draw: int = 0

    def topics(self, data: Labelled, training: np.ndarray, validating: np.ndarray, rotation: int) -> np.ndarray:
        """What each text counts as when a topic is held out."""
        topics = data.topics.copy()
        # The baseline's validation texts already have the right labels, and sharing them takes out much chance.
        for side in (training,) if self.name == LABEL_CONTROL else (training, validating):
            topics[side] = self._shuffled(data[side], rotation)
        return topics

    def _shuffled(self, data: Labelled, rotation: int) -> np.ndarray:
        """Topics swapped among like texts. Where a topic depends on nothing but the labels, these are as good as real.

        Copies of a text move together, or the control would keep a copy of every text that it removes.
        """
        _, firsts, groups = np.unique(
            np.column_stack([data.copies, data.topics]), axis=0, return_index=True, return_inverse=True
        )
        alike = [np.bincount(groups)]
        if self.name == LABEL_CONTROL:
            alike += [np.bincount(groups, column) for column in data.targets.T]
        strata = np.unique(np.column_stack(alike), axis=0, return_inverse=True)[1]
        chance = np.random.default_rng([self.seed, self.draw, rotation]).random(len(firsts))
        shuffled = np.empty(len(firsts), dtype=int)
        shuffled[np.argsort(strata, kind="stable")] = data.topics[firsts[np.lexsort((chance, strata))]]
        return shuffled[groups]


def controls(seed: int, draws: int) -> list[Control]:
    """The verdict rests on the label-matched control, so its draws are averaged."""
    return [Control(SIZE_CONTROL, seed), *(Control(LABEL_CONTROL, seed, draw) for draw in range(draws))]
