"""Matching a user's language code with the codes that a corpus, a model or a service has."""

from collections.abc import Iterable

from langcodes import Language, LanguageTagError, tag_distance

# pob is OPUS's own code. Written Norwegian is Bokmål unless it is called Nynorsk.
ALIASES = {"pob": "pt-BR", "no": "nb", "nor": "nb"}


def parsed(code: str) -> Language:
    """por is pt, cmn_Hans is zh-Hans, and what is no code is the undetermined language."""
    try:
        language, separator, rest = code.lower().replace("_", "-").partition("-")
        return Language.get(ALIASES.get(language, language) + separator + rest).prefer_macrolanguage()
    except LanguageTagError:
        return Language.make()


def spelled_as_in(known: Iterable[str], code: str) -> str:
    """pt_br is the pt-BR of `known`. A code that isn't among them stays as it is."""
    return min((other for other in known if parsed(other) == parsed(code)), key=code.__ne__, default=code)


def closest(code: str, offered: Iterable[str]) -> str | None:
    """The same language in the same script, and of the nearest region."""
    wanted, ranks = parsed(code), {}
    for other in offered:
        found = parsed(other)
        if found.language and (found.language, found.maximize().script) == (wanted.language, wanted.maximize().script):
            # Among equals: the region that was named, or none; then a stated script, which leaves a model no choice.
            region = found.territory != wanted.territory, bool(found.territory)
            ranks[other] = tag_distance(wanted, found), region, not found.script, other
    return min(ranks, key=ranks.__getitem__, default=None)
