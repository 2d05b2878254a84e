"""What counts as a word, and hiding words from a classifier."""

import unicodedata
from collections.abc import Sequence

import regex

REPLACEMENT = "…"
# Scripts without spaces have no words to split on, so pairs of characters stand in for them.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"


def remove_words(texts: Sequence[str], words: Sequence[str]) -> list[str]:
    """Whole words, in any case."""
    removed = set(words)
    if not removed:
        return list(texts)
    pairs = [word for word in words if regex.match(UNSPACED, word)]
    pattern = regex.compile("|".join([*pairs, f"{LETTER}+"]), regex.VERSION1)

    def replace(match: regex.Match) -> str:
        return REPLACEMENT if unicodedata.normalize("NFC", match[0]).lower() in removed else match[0]

    return [pattern.sub(replace, text) for text in texts]
