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
    voted: bool = False
    """A model of readers takes and predicts each reader's own vote on it."""


class TrainingFile(Settings):
    """How the corpus's file was laid out. A header may be a text, so those without a role are kept as digests."""

    text_parts: tuple[str, ...] = ()
    """The columns of a text that has several."""
    text_id: str | None = None
    dimension: str | None = None
    value: str | None = None
    texts_file: str | None = None
    texts_file_id: str | None = None
    literal: tuple[str, ...] = ()
    label_separator: str | None = None
    blank_is_no_class: tuple[str, ...] = ()
    """The multi-label layers on which a blank was a vote for no class."""
    ticked: tuple[str, ...] = ()
    """The layers that had a column for each class."""
    melted: str | None = None
    """The option that named its columns of readers or of texts. Those names aren't kept."""
    unused: tuple[str, ...] = ()
    """Digests of the headers that weren't a text, an id, a rating or a label."""
    questions: tuple[str, ...] = ()
    """A digest of the file's own name for its only question."""
    dialect: dict[str, str | bool] = {}
    """The sheet, encoding, separator and quotes, where the user gave them."""
    headers: tuple[str, ...] = ()
    """A digest of the header row of each file that the dialect was given for."""


class Schema(Settings):
    language: str = "en"
    text_column: str = "text"
    reader_column: str | None = None
    dimensions: tuple[Dimension, ...] = ()
    layers: tuple[Layer, ...] = ()
    blank: str | None = None
    """How the corpus writes a hidden emotion word, if a cloze should take that word's place."""
    training_file: TrainingFile = TrainingFile()

    @property
    def voted(self) -> tuple[Layer, ...]:
        return tuple(layer for layer in self.layers if layer.voted)

    @property
    def of_readers(self) -> list[str]:
        """The questions that a model of readers answers."""
        return [dimension.name for dimension in self.dimensions] + [layer.name for layer in self.voted]

    @property
    def asked(self) -> list[Dimension | Layer]:
        return [*self.dimensions, *self.layers]

    @property
    def questions(self) -> list[str]:
        return [one.name for one in self.asked]


# Those of Miłkowski et al. (2021).
PAPER_SCALES = (
    *(
        Dimension(name=name, low=0, high=4)
        for name in ["sadness", "anticipation", "joy", "fear", "surprise", "disgust", "trust", "anger", "arousal"]
    ),
    Dimension(name="valence", low=-3, high=3),
)
