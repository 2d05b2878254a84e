"""Which version of a model is champion."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.core.estimates import is_negative
from emobias.core.settings import Settings
from emobias.inference.card import Card
from emobias.inference.saved import load_card
from emobias.registry.saved import model_hash
from emobias.registry.tags import MODEL_HASH, RETIRED
from emobias.registry.tracking import connect, download, is_kept

CHAMPION, CHALLENGER = "champion", "challenger"
# What MLflow's database holds of a description.
LONGEST_DESCRIPTION = 5000


@dataclass(frozen=True)
class Registered:
    name: str
    version: int
    standing: str
    reason: str


class Registration(Settings):
    run: str
    experiment_id: str
    by_dvc_experiment: bool
    models: list[Registered]


def still_holds(registration: Registration, root: Path, models: Path) -> bool:
    """Whether this registry has each model as it was recorded."""
    if registration.by_dvc_experiment:  # It couldn't promote, and its settings may have been kept since.
        return False
    with connect(root) as client:
        if not is_kept(client, registration.run):
            return False
        for model in registration.models:
            folder = models / model.name.rpartition("-")[2]
            known = _versions_with(client, model.name, model_hash(folder)) if folder.exists() else []
            if [int(version.version) for version in known] != [model.version]:
                return False
            if (_aliases(client, model.name).get(CHAMPION) == model.version) != (model.standing == CHAMPION):
                return False
    return bool(registration.models)


def why_not_champion(card: Card, champion: Card | None) -> str | None:
    for name, one in card.validation.items():
        if one.shortfall:
            return f"for {name}, {one.shortfall}"
    if champion and (champion.data_hash, champion.split) == (card.data_hash, card.split):
        for name, one in card.validation.items():
            if name in champion.validation and is_negative(difference := one.less(champion.validation[name])):
                return f"on validation data its {one.measure} for {name} differs from the champion's by {difference}."
    return None


def register_model(client: Any, name: str, folder: Path, run: str, experiment: bool) -> Registered:
    """Safe to repeat: a model is known by its hash."""
    card, digest = load_card(folder), model_hash(folder)
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name)
    known = _versions_with(client, name, digest)
    source = f"{client.get_run(run).info.artifact_uri}/{folder.name}"
    description = (folder / "README.md").read_text(encoding="utf-8")[:LONGEST_DESCRIPTION]
    version = (
        known[0] if known else client.create_model_version(name, source, run, {MODEL_HASH: digest}, None, description)
    )
    number, aliases = int(version.version), _aliases(client, name)
    if aliases.get(CHAMPION) == number:
        return Registered(name, number, CHAMPION, "it already was.")
    if experiment:
        refusal: str | None = "an experiment never promotes."
    elif any("rolled_back" in one.tags for one in _ever_with(client, name, digest)):
        refusal = "it was rolled back."
    else:
        refusal = why_not_champion(card, _champion_card(client, name) if CHAMPION in aliases else None)

    reason = (
        refusal
        or "it clearly beats the trivial baseline on validation data, and no comparable champion is clearly better."
    )
    if refusal and CHAMPION in aliases:
        reason += f" Version {aliases[CHAMPION]} stays champion."
    client.set_model_version_tag(name, number, "reason", reason)
    if not refusal and CHAMPION in aliases:
        client.set_model_version_tag(name, number, "replaced", str(aliases[CHAMPION]))
    client.set_registered_model_alias(name, CHALLENGER if refusal else CHAMPION, number)
    if not refusal and aliases.get(CHALLENGER) == number:
        client.delete_registered_model_alias(name, CHALLENGER)
    return Registered(name, number, CHALLENGER if refusal else CHAMPION, reason)


def roll_back(client: Any, name: str) -> int:
    """Makes the version that the champion replaced champion again, and returns its number."""
    champion = client.get_model_version_by_alias(name, CHAMPION)
    if "replaced" not in champion.tags:
        raise EmobiasError(
            f"Version {champion.version} is the first champion of {name}, so there is none to go back to."
        )
    if not _is_servable(client, client.get_model_version(name, before := champion.tags["replaced"])):
        raise EmobiasError(f"Version {before} of {name} was retired, or its run was deleted, so it can't come back.")
    client.set_model_version_tag(name, champion.version, "rolled_back", "true")
    client.set_registered_model_alias(name, CHAMPION, before)
    return int(before)


def _versions_with(client: Any, name: str, digest: str) -> list[Any]:
    return [one for one in _ever_with(client, name, digest) if _is_servable(client, one)]


def _is_servable(client: Any, version: Any) -> bool:
    return RETIRED not in version.tags and is_kept(client, version.run_id)


def _ever_with(client: Any, name: str, digest: str) -> list[Any]:
    return list(client.search_model_versions(f"name = '{name}' and tags.{MODEL_HASH} = '{digest}'"))


def _aliases(client: Any, name: str) -> dict[str, int]:
    return {alias: int(version) for alias, version in client.get_registered_model(name).aliases.items()}


def _champion_card(client: Any, name: str) -> Card | None:
    if not _is_servable(client, champion := client.get_model_version_by_alias(name, CHAMPION)):
        return None
    with download(client, champion.source) as folder:
        return load_card(folder)
