"""Users' texts and headers as a terminal may be shown them."""

import re

# Control characters, which could colour or move the cursor, and the marks that reorder a line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With escapes as JSON writes them, so that a JSON document stays the same document."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
