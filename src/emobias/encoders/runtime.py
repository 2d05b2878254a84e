"""Where a study's work is done and kept. None of it changes a result."""

import shutil
from dataclasses import dataclass, field
from functools import cached_property

from emobias.core.cache import Cache, cache_folder
from emobias.core.parallel import Map, map_in_process, map_on_cores
from emobias.encoders.encoder import CachedEncoder


@dataclass(frozen=True)
class Runtime:
    cache: Cache = field(default_factory=lambda: Cache(cache_folder()))
    map_large: Map = map_in_process
    """For work that fills the machine by itself."""
    map_small: Map = map_on_cores

    @cached_property
    def encoder(self) -> CachedEncoder:
        return CachedEncoder(self.cache, self.map_large)

    @property
    def map_networks(self) -> Map:
        """On a GPU they take turns in this process, since each worker would hold a CUDA context of its own."""
        if not shutil.which("nvidia-smi"):  # Asking torch takes seconds.
            return self.map_small
        from emobias.encoders.device import best_device

        return self.map_large if best_device().type == "cuda" else self.map_small
