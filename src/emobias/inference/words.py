"""What counts as a word, and hiding words from a classifier."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence

import regex

REPLACEMENT = "…"
# Scripts without spaces between their words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"
_RUNS = regex.compile(rf"({UNSPACED}+)|{LETTER}{{2,}}", regex.VERSION1)
# One such character is a word, where one letter or one kana isn't.
_WORD = regex.compile(r"\p{Han}|..")


def words_of(text: str) -> list[str]:
    """In lower case. Scripts without spaces are cut by ICU's dictionaries."""
    words: list[str] = []
    for run in _RUNS.finditer(unicodedata.normalize("NFC", text).lower()):
        words += filter(_WORD.match, _pieces(run[1])) if run[1] else [run[0]]
    return words


def without_words(texts: Sequence[str], words: Collection[str]) -> list[str]:
    """As `words_of` cuts them, so that 气 goes and 天气 stays."""
    removed = set(words)

    def kept(run: regex.Match) -> str:
        pieces = _pieces(run[1]) if run[1] else [run[0]]
        return "".join(one for one in pieces if unicodedata.normalize("NFC", one).lower() not in removed)

    return [_RUNS.sub(kept, text) for text in texts] if removed else list(texts)


def _pieces(unspaced: str) -> Iterable[str]:
    from icu4py.breakers import WordBreaker

    return WordBreaker(unspaced, "und")


def remove_words(texts: Sequence[str], words: Collection[str]) -> list[str]:
    """Word removal: whole words in any case, and in a script without spaces wherever their characters stand."""
    removed = set(words)
    if not removed:
        return list(texts)
    unspaced = sorted((word for word in removed if regex.match(UNSPACED, word)), key=lambda word: (-len(word), word))
    pattern = regex.compile("|".join([*unspaced, f"{LETTER}+"]), regex.VERSION1)

    def replace(match: regex.Match) -> str:
        return REPLACEMENT if unicodedata.normalize("NFC", match[0]).lower() in removed else match[0]

    return [pattern.sub(replace, text) for text in texts]
