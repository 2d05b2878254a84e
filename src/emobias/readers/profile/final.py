"""The reader model that is saved."""

from dataclasses import replace

import numpy as np

from emobias.corpus.tables import Corpus
from emobias.inference.reader_model import ReaderModel, text_hashes
from emobias.readers.profile.fitting import fit_population
from emobias.readers.studied import studied
from emobias.text_model.basis import Encoded, fit_basis


def fit_reader_model(corpus: Corpus, encoded: Encoded, seed: int = 0, rows: np.ndarray | None = None) -> ReaderModel:
    """On all the corpus's answers, or those that `rows` marks."""
    own = studied(corpus)
    answers = own.answers if rows is None else own.answers[rows]
    # Texts are numbered by their hashes: copies become one, and the stored consensus comes out ready to search.
    hashes, firsts, ids = np.unique(text_hashes(corpus.texts_in()), return_index=True, return_inverse=True)
    answers = replace(answers, texts=ids[answers.texts], text_count=len(hashes))
    fitted = fit_basis(encoded, firsts[np.unique(answers.texts)], seed)
    fit = fit_population(
        answers, own.columns, fitted.features[firsts], fitted.familiarity, corpus.related[firsts], seed
    )
    main, *others = (view for view, _ in encoded.vectors)
    return ReaderModel(own.schema, main.spec, fit.population, hashes[fit.known >= 0], fitted.basis, tuple(others))
