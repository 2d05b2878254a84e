from pathlib import Path

from emobias.encoders import hub
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.word_vectors import is_word_vectors


def revision_of(model: str) -> str | None:
    """What tells whether a model that the settings name still has the same weights."""
    if not is_word_vectors(model):
        return hub.pin(EncoderSpec(model=model)).revision
    file = Path(model.partition(":")[2])  # Gigabytes, too slow to hash.
    return f"{file.stat().st_size} {file.stat().st_mtime_ns}" if file.is_file() else None
