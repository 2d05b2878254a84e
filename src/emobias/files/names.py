"""Lenient matching of column names, and the names that give a column's role away."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=65_536)
def fold(name: str) -> str:
    """What is left of a name without its case, spaces and joining marks."""
    return re.sub(r"[\s_.\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_prose(text: str) -> bool:
    if 2 * sum(map(str.isdigit, text)) > len(text.replace(" ", "")):  # As in a date with its time.
        return False
    # Chinese, Japanese and Thai put no spaces between words.
    return len(re.findall(r"\S*\w\S*", text)) >= 3 or len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", text)) >= 5


def most(truths: Iterable[object]) -> bool:
    counted = list(map(bool, truths))
    return 2 * sum(counted) > len(counted)


def is_worded_scale(answers: Iterable[str]) -> bool:
    return most(not DEGREE.isdisjoint(words(answer)) or answer[:1].isdigit() for answer in answers)


def _names(listed: str, *endings: str) -> frozenset[str]:
    return frozenset(name + ending for name in listed.split() for ending in endings or [""])


_TEXTS = "text sentence tweet utterance stimulus passage headline tekst texte texto testo satz zdanie"
_READERS = "reader rater annotator worker participant respondent subject user coder judge labeler labeller teilnehmer"
TEXT = _names(_TEXTS)
LIKELY_TEXT = _names("content body message post review story statement item document comment word")
TEXT_ID = _names(f"{_TEXTS} item instance doc document post comment story", "id", "key", "code", "no", "number")
LIKELY_TEXT_ID = _names("id key code item")
READER = _names(_READERS, "", "id") | _names("prolificid prolificpid pid identyfikator")
READERS = _names(_READERS, "s", "ids")
AUTHOR = READER - _names("rater annotator worker coder judge labeler labeller", "", "id")
"""These may as well have written the texts."""
NUMBERED_READER = _names(f"{_READERS} ann anno expert member reviewer")
NO_READER = _names("q question item dim dimension var v x f feature prob class topic t wave day")
"""With a number after it, each is a question or a measurement."""
LABEL = _names("label labels emotion emotions class classes category sentiment gold goldlabel emocja")
DIMENSION = _names("dimension variable scale attribute measure question emotion")
VALUE = _names("value rating score response answer")
VOTES = _names("annotation vote judgment judgement", "", "s")
ANSWERS = VOTES | _names("value rating score response answer label", "", "s")
TIME = _names(
    "rt seconds responsetime reactiontime worktime worktimeinseconds leadtime timespent timetaken timesum "
    "duration(inseconds) durationinseconds durationseconds"
)
SUMMARY = _names("gold final mean avg average median sd majority consensus agreement confidence all merged adjudicated")
DEMOGRAPHIC = _names(
    "gender sex age race ethnicity education occupation employment income nationality country residence religion "
    "politics birthyear yearofbirth maritalstatus nativelanguage firstlanguage politicalviews agegroup agerange "
    "educationlevel plec płeć wiek wyksztalcenie wykształcenie geschlecht alter bildung sexe âge sexo edad"
)
EMOTION = _names(
    "joy happiness happy anger angry fear sadness sad disgust surprise trust anticipation valence arousal dominance"
)
"""Beside texts that are single words, these are more likely what is rated."""
DEGREE = _names(
    "agree disagree neither very all little bit lot much somewhat slightly fairly quite moderately extremely strongly "
    "never rarely sometimes often always low medium high sehr gar eher etwas wenig bisschen ziemlich kaum mittel "
    "bardzo wcale raczej très tout muy nada poco"
)
BOOKKEEPING = _names(
    "id index idx row unnamed no nr number order position trial run round session block batch fold split version "
    "time timestamp date year duration seconds secs ms rt onset latency count length progress elapsed "
    "milliseconds msec started stopped"
)
"""A column with one of these words in its name is no rating unless the user says so."""
KNOWN = TEXT | LIKELY_TEXT | TEXT_ID | LIKELY_TEXT_ID | READER | LABEL | DIMENSION | VALUE | DEMOGRAPHIC
