"""What a saved model is known by."""

import hashlib
from pathlib import Path

from emobias.inference.checksums import STATE
from emobias.inference.saved import kind_in, load_state

# The script inside a model of format 1 imports `load_state` from here.
__all__ = ["load_state", "model_hash"]


def model_hash(folder: Path) -> str:
    """Of all that decides a prediction: the state and the code. MLflow's own files hold the time of saving."""
    digest = hashlib.sha256()
    for file in (
        *sorted((folder / STATE).glob(f"{kind_in(folder / STATE)}.*")),
        *sorted((folder / "code").rglob("*.py")),
    ):
        digest.update(file.read_bytes())
    return digest.hexdigest()
