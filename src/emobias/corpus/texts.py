"""When two texts are the same text."""

import unicodedata


def clean_text(cell: str) -> str | None:
    """Differences that nobody can see don't make another text."""
    plain = unicodedata.normalize("NFC", cell).replace("\0", "").replace("\xa0", " ")
    return plain.replace("\r\n", "\n").replace("\r", "\n").strip() or None
