"""What a corpus holds, without any of its rows. A saved model carries this, to read requests the same way."""

from emobias.core.settings import Settings

# ISO 639's code. Such texts get the multilingual encoders.
UNDETERMINED = "und"


class Dimension(Settings):
    name: str
    low: float
    high: float
    step: float | None = 1.0
    """The distance between the scale's points, or None on a continuous scale."""
    words: dict[str, float] = {}
    """The rating that each word of a worded scale stands for."""
    missing: tuple[str, ...] = ()
    """Codes for no rating."""

    @property
    def points(self) -> tuple[float, ...]:
        """The ratings that the scale allows; empty if it is continuous."""
        if self.step is None:
            return ()
        return tuple(self.low + self.step * index for index in range(round((self.high - self.low) / self.step) + 1))


class Layer(Settings):
    name: str
    classes: tuple[str, ...]
    multi_label: bool = False


class Schema(Settings):
    language: str = "en"
    text_column: str = "text"
    reader_column: str | None = None
    dimensions: tuple[Dimension, ...] = ()
    layers: tuple[Layer, ...] = ()
    blank: str | None = None
    """How the corpus writes a hidden emotion word, if a cloze should take that word's place."""
