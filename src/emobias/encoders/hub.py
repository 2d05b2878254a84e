"""Finding a model's files: on disk if they are there, from the hub otherwise."""

import errno
import hashlib
import logging
from functools import cache
from pathlib import Path
from typing import Any

from emobias.core.errors import EmobiasError, TransientError
from emobias.core.progress import warn
from emobias.encoders.spec import EncoderSpec

PRESETS = {
    "herbert": "allegro/herbert-base-cased",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
    "polish-roberta": "clarin-pl/roberta-polish-kgr10",
    # The hub's old names redirect here; one name for one model keeps one copy of its weights and vectors.
    "roberta-base": "FacebookAI/roberta-base",
    "roberta-large": "FacebookAI/roberta-large",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "distilroberta-base": "distilbert/distilroberta-base",
    "all-MiniLM-L6-v2": "sentence-transformers/all-MiniLM-L6-v2",
    "all-mpnet-base-v2": "sentence-transformers/all-mpnet-base-v2",
    "paraphrase-multilingual-MiniLM-L12-v2": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "t5-small": "google-t5/t5-small",
}


def pin(spec: EncoderSpec) -> EncoderSpec:
    """The same spec with the exact revision of its weights."""
    if spec.revision:
        return spec
    if (Path(spec.model) / "config.json").exists():
        folder = Path(spec.model).resolve()
        return spec.model_copy(update={"model": str(folder), "revision": _folder_digest(folder)})
    name, _, wanted = spec.model.partition("@")
    name = PRESETS.get(name, name)
    commit = model_file(name, "config.json", wanted or None).parent.name
    return spec.model_copy(update={"model": name, "revision": commit})


def load(kind: Any, spec: EncoderSpec, **options: Any) -> Any:
    """`kind.from_pretrained` at the pinned revision, with no connection where the files are already on disk."""
    from transformers.utils.logging import disable_progress_bar, set_verbosity_error

    set_verbosity_error()
    disable_progress_bar()
    spec = pin(spec)
    if not Path(spec.model).is_dir():
        options["revision"] = spec.revision
    elif not _folder_digest(Path(spec.model)).startswith(str(spec.revision)):
        raise EmobiasError(f"The files in {spec.model} have changed since training. Restore them, or train again.")
    try:
        return _whole(kind.from_pretrained(spec.model, local_files_only=True, **options))
    except (OSError, ValueError):
        try:
            return _whole(kind.from_pretrained(spec.model, **options))
        except (OSError, ValueError) as error:
            raise _unavailable(spec.model, error) from error


def _whole(loaded: Any) -> Any:
    """Without its files, transformers builds a tokenizer that knows no word, and says nothing."""
    if hasattr(loaded, "all_special_ids") and len(loaded) <= len(loaded.all_special_ids) + 2:
        raise ValueError("its tokenizer's files are missing")
    return loaded


@cache
def has_file(name: str, file: str, revision: str | None) -> bool:
    """For a file that a model may lack. The hub's cache remembers that it does."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name, file).exists()
    if (cached := try_to_load_from_cache(name, file, revision=revision)) is not None:
        return isinstance(cached, str)
    try:
        return model_file(name, file, revision).exists()
    except TransientError:
        warn(f"The hub can't be asked whether {name} has a {file}, so it is used as if it had none.")
    except EmobiasError:
        pass
    return False


@cache
def model_file(name: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name, file)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It would print every retry.
    try:
        cached = try_to_load_from_cache(name, file, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The client raises its own errors, its HTTP library's and ValueError.
        raise _unavailable(name, error) from error


def _unavailable(name: str, error: BaseException) -> EmobiasError:
    cause, chain = str(error).strip().partition("\n")[0], [error]
    while reason := chain[-1].__cause__:
        chain.append(reason)
    if any(getattr(one, "errno", None) in (errno.EACCES, errno.EROFS) for one in chain):
        return EmobiasError(f"Can't download the model '{name}', since the hub's cache is read-only. Set HF_HOME.")
    statuses = {getattr(getattr(one, "response", None), "status_code", 0) for one in chain}
    wrong_name = isinstance(error, ValueError) or statuses & {401, 403, 404}
    return (EmobiasError if wrong_name else TransientError)(
        f"Can't load the model '{name}' ({cause}). Check its name and the connection, or give a folder."
    )


def _folder_digest(folder: Path) -> str:
    """Of its files, and then of any sentence-transformers modules. A model of format 1 uses and pins only the first."""
    parts = (sorted(filter(Path.is_file, folder.glob(pattern))) for pattern in ("*", "[0-9]*_*/*"))
    return "".join(_digest(tuple((path, path.stat().st_mtime_ns) for path in files)) for files in parts if files)


@cache
def _digest(files: tuple[tuple[Path, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, _ in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]
