"""SIZE: which of a reader's past ratings make a history of a given length."""

import numpy as np

from emobias.core.grouping import rank_within
from emobias.readers.design import Design
from emobias.readers.peb import past_statistics
from emobias.readers.splits import Fold

PAPER_RULES = ("random", "controversial")


def history_order(design: Design, fold: Fold, rule: str) -> np.ndarray:
    """For each past rating, its place in its reader's history, from 0. A history of n is the places below n."""
    past = design.ratings[fold.past]
    priority = np.random.default_rng([design.seed, fold.repeat]).random(len(past))
    if rule == "controversial":
        controversy = np.nan_to_num(past_statistics(design.ratings, fold).controversy, nan=-1)
        return rank_within(past.readers, np.argsort(np.lexsort((priority, -controversy[past.texts]))))
    return rank_within(past.readers, priority)


def size_name(scenario: str, rule: str, length: int) -> str:
    return f"{scenario}/{rule}/{length}"
