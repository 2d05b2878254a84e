"""Which corpora each study applies to. dvc.yaml reads these lists, which depend on what the files hold."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML

from emobias.core.errors import EmobiasError
from emobias.core.writing import write_whole
from emobias.corpus.gates.ingested import corpus_rules
from emobias.corpus.gates.rules import check_quickly
from emobias.corpus.tables import Corpus
from emobias.files.loading import load_corpus
from emobias.pipeline.params import Params, as_yaml
from emobias.readers.studied import why_no_study

PLAN = Path(".emobias", "plan.yaml")
HEADER = "# emobias writes this, from what each corpus holds.\n"
LISTS = "planned", "rated", "labelled"
# In the order of dvc.yaml, each with the list that it goes over where that isn't every corpus.
STAGES = {
    "prepare": None,
    "ingest": None,
    "check_corpus": None,
    "curate": None,
    "features": "rated",
    "topics": None,
    "check_inputs": None,
    "scenarios": "rated",
    "readers": "rated",
    "audit": "labelled",
    "package": None,
    "check_models": None,
    "report": None,
    "register": None,
    "overview": None,
    "transfer": None,
}


def read_plan(root: Path) -> dict[str, list[str]]:
    plan = YAML(typ="safe").load(root / PLAN) if (root / PLAN).exists() else {}
    return {key: plan.get(key, []) for key in LISTS}


def update_plan(root: Path, names: Collection[str], corpora: Iterable[Corpus] = ()) -> None:
    """Enters `corpora`, and drops those that aren't among `names`."""
    plan = {key: set(listed) & set(names) for key, listed in read_plan(root).items()}
    for corpus in corpora:
        for key, belongs in zip(LISTS, (True, not why_no_study(corpus), bool(corpus.schema.layers)), strict=True):
            (plan[key].add if belongs else plan[key].discard)(corpus.name)
    write_whole(root / PLAN, HEADER + as_yaml({key: sorted(listed) for key, listed in plan.items()}))


def plan_new_corpora(root: Path, params: Params) -> None:
    """Those that were added to params.yaml by hand."""
    update_plan(root, params.corpora)
    for name in params.corpora.keys() - read_plan(root)["planned"]:
        with suppress(EmobiasError, OSError):  # Its own stage will say why it can't be read.
            corpus, _ = load_corpus(name, params.corpora[name], root / "data" / name)
            check_quickly(corpus_rules(corpus))
            update_plan(root, params.corpora, [corpus])
