"""fastText vectors, for the paper's LSTM."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emobias.core.errors import EmobiasError, require_extra
from emobias.encoders import hub
from emobias.encoders.defaults import base_language
from emobias.encoders.sequences import WordSequences

PRESET = "fasttext"
TOKEN = re.compile(r"\w+|[^\w\s]")


def is_word_vectors(name: str) -> bool:
    return name.partition(":")[0] == PRESET


def word_sequences(name: str, language: str, texts: Sequence[str], max_tokens: int) -> WordSequences:
    """`name` is `fasttext` for the hub's vectors in the language, `fasttext:REPOSITORY`, or `fasttext:FILE`."""
    where = name.partition(":")[2] or f"facebook/fasttext-{base_language(language)}-vectors"
    path = Path(where) if where.endswith((".bin", ".vec")) else hub.model_file(where, "model.bin", None)
    models = require_extra("gensim.models", "fasttext")
    try:
        if where.endswith(".vec"):
            table = models.KeyedVectors.load_word2vec_format(str(path))
        else:
            table = models.fasttext.load_facebook_vectors(str(path))
    except (OSError, ValueError, EOFError, NotImplementedError) as error:
        raise EmobiasError(f"Can't read fastText vectors from {where}: {error}. Give a .bin or .vec file.") from error

    tokens = [TOKEN.findall(text)[:max_tokens] for text in texts]
    rows = {word: row for row, word in enumerate(sorted({word for own in tokens for word in own}), 1)}
    vectors = np.zeros((len(rows) + 1, table.vector_size), np.float32)
    words = np.zeros((len(texts), max(map(len, tokens))), int)
    for word, row in rows.items():
        # A .bin builds any word from its pieces; a .vec may know only the lower case, or not the word at all.
        for form in (word.lower(), word):
            if form in table:
                vectors[row] = table[form]
    for place, own in enumerate(tokens):
        words[place, : len(own)] = [rows[word] for word in own]
    return WordSequences(vectors, words, np.array([len(own) for own in tokens]))
