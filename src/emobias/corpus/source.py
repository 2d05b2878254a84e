"""Where a corpus comes from, and how to read it: one entry of `corpora` in params.yaml."""

from emobias.settings import Settings


class Source(Settings):
    file: str | None = None
    """The file of ratings or labels. Without one, the corpus's name is looked up in the catalog."""
    texts_file: str | None = None
    readers_file: str | None = None
    text: str | None = None
    text_id: str | None = None
    reader: str | None = None
    ratings: tuple[str, ...] = ()
    """Each is COL or COL=LOW:HIGH."""
    words: dict[str, float] = {}
    """The rating that each word of a worded scale stands for."""
    labels: tuple[str, ...] = ()
    demographics: tuple[str, ...] = ()
    topic: str | None = None
    predicted: tuple[str, ...] = ()
    """Columns of another classifier's predictions. Each is COL, or LAYER=COL where there are several layers."""
    translations: dict[str, str] = {}
    """The column of each language code."""
    language: str | None = None
