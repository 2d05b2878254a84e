"""Whether texts that came without a language are clearly not English."""

import re
import unicodedata

import polars as pl

from emobias.corpus.schema import UNDETERMINED, Schema
from emobias.files import names

SAMPLE_TEXTS = 500
SAMPLE_CHARACTERS = 500
# Each list leaves out what the other side writes too, such as "in", "was", "die" and "a".
ENGLISH = frozenset(
    """the and of that it with you this for have had not but they she his my were are at from be what when there
    about just""".split()  # noqa: SIM905
)
FOREIGN = frozenset(
    """der das und ich nicht ein eine ist mit sich auf als mir mich zu le la les des une je que pas dans pour avec il
    du de el los las una por para con se mi del che di un sono della ho um uma com eu foi het een ik van niet dat
    och att jag det som og ikke jeg til nie jest na jak jsem yang dan saya tidak aku bir ve bu""".split()  # noqa: SIM905
)


def infer_language(texts: pl.Series) -> str:
    """A lack of English words is no sign by itself: headlines, hashtags and single words have none either."""
    sample = texts.drop_nulls().unique().sort()
    sample = sample.gather_every(len(sample) // SAMPLE_TEXTS + 1).str.slice(0, SAMPLE_CHARACTERS)
    plain = [re.sub(r"https?://\S+|[@#]\w+", "", unicodedata.normalize("NFKC", text)) for text in sample]
    other = _in_another_script("".join(plain)) or _in_other_words(" ".join(filter(names.is_prose, plain)))
    return UNDETERMINED if other else Schema().language


def _in_another_script(text: str) -> bool:
    letters = list(filter(str.isalpha, text))
    other = sum(not letter.isascii() and "LATIN" not in unicodedata.name(letter, "") for letter in letters)
    return other >= max(100, len(letters) / 2)


def _in_other_words(prose: str) -> bool:
    words = re.findall(r"[^\W\d_]+", prose.casefold())
    foreign = [word for word in words if word in FOREIGN or not word.isascii()]
    english = sum(word in ENGLISH for word in words)
    return (
        len(words) >= 50
        and len(set(foreign)) >= 3
        and len(foreign) >= 0.12 * len(words)
        and english < 0.02 * len(words)
    )
