"""Which words a label rests on: those without which it is less likely (occlusion)."""

from collections.abc import Callable, Sequence

import numpy as np

from emobias.inference.words import without_words, words_of

# Each word costs one more encoding of its text.
MOST_WORDS_TRIED = 100
WORDS_SHOWN = 3
# Of the probability that the text's labels have.
LEAST_LOSS = 0.05


def supporting_words(
    texts: Sequence[str], labels: np.ndarray, probabilities: Callable[[Sequence[str]], np.ndarray]
) -> list[list[str]]:
    """For each text, the weightiest first. `labels` is texts × classes, and `probabilities` gives the same of texts."""
    tried = [list(dict.fromkeys(words_of(text)))[:MOST_WORDS_TRIED] for text in texts]
    variants = [
        [text, *(without_words([text], [word])[0] for word in own)] for text, own in zip(texts, tried, strict=True)
    ]
    stated = probabilities([variant for own in variants for variant in own])
    found = []
    for words, chosen, own in zip(tried, labels, np.split(stated, np.cumsum([*map(len, variants)])), strict=False):
        whole, *without = own @ chosen
        losses = whole - np.array(without)
        found.append(
            [words[at] for at in np.argsort(-losses, kind="stable")[:WORDS_SHOWN] if losses[at] > LEAST_LOSS * whole]
        )
    return found
