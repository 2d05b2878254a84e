"""The ways to lean less on the topic.

Each is a file with one subclass of `Mitigation`, and has its strengths under the file's name in `settings.Strengths`.
"""

from importlib import import_module

from emobias.settings import Strengths
from emobias.topics.mitigation import BASELINE, Mitigation

NAMES = tuple(Strengths.model_fields)


def mitigation(name: str, strength: float = 0.0) -> Mitigation:
    if name == BASELINE.name:
        return BASELINE
    return getattr(import_module(f"{__name__}.{name}"), name.title().replace("_", ""))(name, strength)


def mitigations_in(settings: Strengths) -> list[Mitigation]:
    return [mitigation(name, strength) for name in NAMES for strength in dict.fromkeys(getattr(settings, name))]
