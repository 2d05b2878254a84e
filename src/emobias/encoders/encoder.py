"""Encoding through a cache, so that a new text costs only itself."""

from collections.abc import Sequence

import numpy as np

from emobias.core.cache import Cache
from emobias.core.errors import EmobiasError
from emobias.encoders import hub
from emobias.encoders.spec import EncoderSpec


class CachedEncoder:
    def __init__(self, cache: Cache | None = None) -> None:
        """Without a cache on disk, recent vectors are kept in memory only."""
        self.cache = cache or Cache()

    def __call__(self, spec: EncoderSpec, texts: Sequence[str]) -> np.ndarray:
        if not texts:
            return self(spec, ["a"])[:0]
        spec = hub.pin(spec)
        scope = f"vectors {spec.model_dump_json(exclude_none=True)}"
        # Sorted, because a vector's last bits depend on the batch that it was computed in.
        distinct = sorted(set(texts))
        stored = self.cache.get(scope, distinct)
        if missing := [text for text in distinct if text not in stored]:
            from emobias.encoders.transformer import encode_batches

            for positions, vectors in encode_batches(spec, missing):
                if not np.isfinite(vectors).all():
                    raise EmobiasError(f"The encoder {spec.model} returned values that aren't finite. Choose another.")
                fresh = {missing[position]: row.tobytes() for position, row in zip(positions, vectors, strict=True)}
                self.cache.put(scope, fresh)
                stored |= fresh
        joined = bytearray().join(stored[text] for text in texts)
        return np.frombuffer(joined, dtype=np.float32).reshape(len(texts), -1)
