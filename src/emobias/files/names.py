"""Lenient matching of column names, and the names that give a column's role away."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=65_536)
def fold(name: str) -> str:
    """What is left of a name without its case, spaces and joining marks."""
    return re.sub(r"[\s_.\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_prose(text: str) -> bool:
    # Chinese, Japanese and Thai put no spaces between words.
    return len(text.split()) >= 3 or len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", text)) >= 5


def _names(listed: str, *endings: str) -> frozenset[str]:
    return frozenset(name + ending for name in listed.split() for ending in endings or [""])


_TEXTS = "text sentence tweet utterance stimulus passage headline tekst texte texto testo satz zdanie"
TEXT = _names(_TEXTS)
LIKELY_TEXT = _names("content body message post review story statement item document comment")
TEXT_ID = _names(f"{_TEXTS} item instance doc document post comment story", "id", "key", "code", "no", "number")
LIKELY_TEXT_ID = _names("id key code item")
READER = _names(
    "reader rater annotator worker participant respondent subject user coder judge labeler labeller teilnehmer",
    "",
    "id",
) | _names("prolificid prolificpid pid identyfikator")
LABEL = _names("label labels emotion emotions class classes category sentiment gold goldlabel emocja")
DIMENSION = _names("dimension variable scale attribute measure question emotion")
VALUE = _names("value rating score response answer")
DEMOGRAPHIC = _names(
    "gender sex age race ethnicity education occupation employment income nationality country residence religion "
    "politics birthyear yearofbirth maritalstatus nativelanguage firstlanguage politicalviews agegroup agerange "
    "educationlevel plec płeć wiek wyksztalcenie wykształcenie geschlecht alter bildung sexe âge sexo edad"
)
BOOKKEEPING = _names(
    "id index idx row unnamed no nr number order position trial run round session block batch fold split version "
    "time timestamp date year duration seconds secs ms rt onset latency count length progress elapsed "
    "milliseconds msec started stopped"
)
"""A column with one of these words in its name is no rating unless the user says so."""
KNOWN = TEXT | LIKELY_TEXT | TEXT_ID | LIKELY_TEXT_ID | READER | LABEL | DIMENSION | VALUE | DEMOGRAPHIC
