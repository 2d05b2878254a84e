"""Encoding through a cache, so that a new text costs only itself."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from emobias.core.cache import Cache, cache_folder
from emobias.core.errors import EmobiasError
from emobias.core.parallel import Map, map_in_process
from emobias.encoders import hub
from emobias.encoders.spec import EncoderSpec

# Some 15,000 tokens: seconds of a CPU's work to lose when a run is stopped, and enough to keep a GPU busy.
SHARD_CHARACTERS = 60_000
# What the special tokens and a cloze add to each text.
OVERHEAD_CHARACTERS = 30


class CachedEncoder:
    def __init__(self, cache: Cache | None = None, map_tasks: Map = map_in_process) -> None:
        """Without a cache on disk, recent vectors are kept in memory only."""
        self.cache, self.map_tasks = cache or Cache(), map_tasks

    @classmethod
    def on_disk(cls) -> "CachedEncoder":
        return cls(Cache(cache_folder()))

    def __call__(self, spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray:
        if not texts:
            return self(spec, ["a"])[:0]
        spec = hub.pin(spec)
        # Saved models rely on what a spec means, too. So a new way to encode is a new field, never an edit.
        scope, distinct = f"vectors {spec.model_dump_json(exclude_none=True)}", set(texts)
        stored = self.cache.get(scope, distinct)
        if missing := distinct - stored.keys():
            from emobias.encoders.transformer import encode

            tasks = [(spec, shard) for shard in _shards(missing)]
            outcomes = self.map_tasks(encode, tasks, f"Encoding {len(missing):,} texts")
            for (_, shard), vectors in zip(tasks, outcomes, strict=True):
                if not np.isfinite(vectors).all():
                    raise EmobiasError(f"The encoder {spec.model} returned values that aren't finite. Choose another.")
                fresh = {text: row.tobytes() for text, row in zip(shard, vectors, strict=True)}
                self.cache.put(scope, fresh)
                stored |= fresh
        joined = bytearray().join(stored[text] for text in texts)
        return np.frombuffer(joined, dtype=np.float32).reshape(len(texts), -1)


def _shards(texts: set[str]) -> list[list[str]]:
    """In one fixed order, because a vector's last bits depend on the batch that it was computed in."""
    ordered = sorted(texts, key=lambda text: (-len(text), text))
    ends = accumulate(len(text) + OVERHEAD_CHARACTERS for text in ordered)
    groups = groupby(zip(ends, ordered, strict=True), key=lambda pair: pair[0] // SHARD_CHARACTERS)
    return [[text for _, text in group] for _, group in groups]
