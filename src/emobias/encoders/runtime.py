"""Where a study's work is done and kept. None of it changes a result."""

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
