"""What a result was made from, for its report and for telling when it is out of date."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import emobias
from emobias.corpus.tables import Corpus, Origin
from emobias.encoders import hub
from emobias.encoders.given import OWN_VECTORS
from emobias.encoders.spec import EncoderSpec
from emobias.encoders.word_vectors import is_word_vectors
from emobias.settings import StudySettings

# Any other model may have a shorter table of positions, which only its tokenizer knows.
PRESET_WINDOW = 512
LIBRARIES = ("torch", "transformers", "scikit-learn", "bertopic", "umap-learn", "hdbscan")


@dataclass(frozen=True)
class Encoding:
    use: str
    spec: EncoderSpec
    truncated: int
    """How many texts are longer than the encoder's window."""

    @classmethod
    def of(cls, use: str, spec: EncoderSpec, texts: Sequence[str]) -> "Encoding":
        # A token is at least a byte, so short texts need no tokenizer, whose import takes seconds.
        window = min(spec.max_tokens, PRESET_WINDOW) if spec.model in hub.PRESETS.values() else 0
        long = [text for text in texts if len((text + (spec.cloze or "")).encode()) + 4 > window]
        if not long or spec == OWN_VECTORS:
            return cls(use, spec, 0)
        from emobias.encoders.transformer import tokens_of

        return cls(use, spec, sum(text.truncated for text in tokens_of(spec, long)))


@dataclass(frozen=True)
class Provenance:
    corpus: str
    texts_hash: int
    counts: dict[str, int]
    origin: Origin
    seed: int
    effort: str
    encodings: tuple[Encoding, ...] = ()
    own_split: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that the result depends on, by keys such as readers.folds."""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.corpus} (simulated)" if self.origin.simulated else self.corpus

    @classmethod
    def of(
        cls, corpus: Corpus, settings: StudySettings, specs: Mapping[str, EncoderSpec | None], *sections: str
    ) -> "Provenance":
        encodings = tuple(Encoding.of(use, spec, corpus.texts_in()) for use, spec in specs.items() if spec)
        texts_hash = zlib.crc32(corpus.texts.select("text").write_csv().encode())
        about = corpus.name, texts_hash, corpus.counts, corpus.origin
        versions = {"emobias": emobias.__version__} | {name: version(name) for name in LIBRARIES}
        chosen = settings.of_sections(*sections)
        return cls(*about, settings.seed, settings.effort, encodings, not corpus.split.is_empty(), chosen, versions)


def revision_of(model: str) -> str | None:
    """What tells whether a model that the settings name still has the same weights."""
    if not is_word_vectors(model):
        return hub.pin(EncoderSpec(model=model)).revision
    file = Path(model.partition(":")[2])  # Gigabytes, too slow to hash.
    return f"{file.stat().st_size} {file.stat().st_mtime_ns}" if file.is_file() else None
