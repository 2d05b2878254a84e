"""Saved models that haven't shown that they can be used."""

from collections.abc import Mapping

from emobias.core.validation import Validation
from emobias.reporting.blocks import Section


def unfit_models(validations: Mapping[str, Mapping[str, Validation]]) -> list[str]:
    return [kind for kind, own in validations.items() if any(one.shortfall for one in own.values())]


def shortfall_section(validations: Mapping[str, Mapping[str, Validation]]) -> Section:
    """By the kind of model, and then by what it predicts."""
    findings = [
        f"The model of {kind} is saved, but not fit to be promoted. For {name}, {validation.shortfall}"
        for kind, own in validations.items()
        for name, validation in own.items()
        if validation.shortfall
    ]
    return Section("Models that fell short", findings, [], "Can the saved models be used?")
