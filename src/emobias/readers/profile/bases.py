"""The texts as PROFILE reads them in each split."""

import numpy as np

from emobias.readers.design import Design
from emobias.text_model.basis import Encoded, FittedBasis, fit_basis


def fit_bases(encoded: Encoded, design: Design) -> list[FittedBasis]:
    """One for each split, from the texts that it trains on."""
    training = (np.unique(design.originals[split.training_texts(design.ratings)]) for split in design.splits)
    return [fit_basis(encoded, texts, design.seed) for texts in training]
