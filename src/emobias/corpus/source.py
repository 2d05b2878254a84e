"""Where a corpus comes from, and how to read it: one entry of `corpora` in params.yaml."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from emobias.core.errors import EmobiasError
from emobias.core.settings import Settings


def _language_code(code: str) -> str:
    # Three letters are for languages that have no two. "eng" would get the encoders of a language other than English.
    if not re.fullmatch(r"(?i)(?!eng(?![a-z]))[a-z]{2,3}([-_][a-z0-9]+)*", code):
        raise ValueError(f"'{code}' is no language code, such as en, de or pt-BR")
    return code


Language = Annotated[str, AfterValidator(_language_code)]
Columns = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or ())]


@dataclass(frozen=True)
class Declared:
    """One entry of `ratings`."""

    name: str
    bounds: tuple[float, float] | None = None

    @classmethod
    def parse(cls, given: str) -> "Declared":
        name, equals, scale = given.rpartition("=")
        if not equals:
            return cls(given.strip())
        try:
            low, high = (float(bound.replace(",", ".").replace("−", "-")) for bound in scale.split(":"))
        except ValueError:
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise EmobiasError(f"--rating {given}: write COL or COL=LOW:HIGH, with LOW below HIGH, such as joy=1:5.")
        return cls(name.strip(), (low, high))


class Source(Settings):
    file: str | None = None
    """The file of ratings or labels. Without one, the corpus's name is looked up in the catalog."""
    texts_file: str | None = None
    readers_file: str | None = None
    text: Columns = ()
    """Several are the parts of each text, in order."""
    text_id: str | None = None
    reader: str | None = None
    reader_columns: Columns = ()
    """In a file with a column for each reader, those columns. `*` stands for any characters."""
    text_columns: Columns = ()
    """The same, in a file with a column for each text."""
    ratings: Columns = ()
    """Each is COL or COL=LOW:HIGH."""
    words: dict[str, float] = {}
    """The rating that each word of a worded scale stands for."""
    missing: tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...] = ()
    """Codes, such as 99, that stand for no rating. Each is CODE, or COL=NUMBER for one dimension."""
    literal: Columns = ()
    """Words, such as NA, that are a class, a topic or an id here, and no blank."""
    dimension: str | None = None
    """In a file with a row for each dimension, the column that names it."""
    value: str | None = None
    """In a file with a row for each dimension, the column that holds the rating."""
    labels: Columns = ()
    """Each is COL, or LAYER=COL,COL,... where each class has a column of its own."""
    label_separator: str | None = None
    """What stands between the classes of a multi-label cell; "none" keeps every cell whole, and "rows" joins rows."""
    blank_labels: Literal["no-class", "unlabelled"] | None = None
    """What a blank means on a multi-label layer."""
    demographics: Columns = ()
    topic: str | None = None
    predicted: Columns = ()
    """Another model's predictions. Each is COL or NAME=COL, or LAYER=COL,COL,... with each class's probability."""
    split: str | None = None
    """The column that says train, dev or test."""
    group: str | None = None
    """The column that related texts share."""
    vectors: str | None = None
    """A file of text vectors, which the reader study takes in place of an encoder's."""
    time: str | None = None
    """The column of how long each answer took, in any one unit."""
    drop_readers: str | None = None
    """A file that lists readers to leave out. If it has a column `flag`, only those who are flagged."""
    translations: dict[Language, str] = {}
    """The column of each language code."""
    language: Language | None = None
    """None takes it from the texts."""
    ignore: Columns = ()
    """Columns of `file` to leave out; `*` stands for any characters."""
    skip: Columns = ()
    """Rows of `file` to leave out. Each is COL=VALUE, where `*` stands for any characters."""
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quotes: bool = True
    """False for a delimited file in which a quote is a character like any other."""

    @property
    def questions(self) -> list[str]:
        """The names in `ratings` and `labels`."""
        return [*(Declared.parse(given).name for given in self.ratings), *self.labels]
