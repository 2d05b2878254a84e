"""A workspace's git history. It holds no data, but an option such as `--skip reader=ann` puts an id in it."""

import io
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from emobias.files.reader_tables import NAMING_OPTIONS, runs_of_words, skips_one
from emobias.pipeline.erased import Erased, is_telling
from emobias.pipeline.git import git
from emobias.pipeline.params import as_yaml


def recorded_versions(root: Path, patterns: Sequence[str]) -> Iterator[tuple[Path, bytes]]:
    """Of the files that match, in every commit and experiment."""
    options = "--all", "-m", "--relative", "--format=", "--raw", "--no-abbrev", "--no-renames", "-z"
    log = git(root, "log", *options, "--", *patterns)
    fields = log.decode(errors="surrogateescape").split("\0")
    versions = {(Path(path), about.split()[3]) for about, path in zip(fields[::2], fields[1::2], strict=False)}
    blobs = _blobs(root, "--batch", given="\n".join(name for _, name in versions).encode())
    return ((path, blobs[name]) for path, name in versions if name in blobs)


def remove_experiments(root: Path) -> None:
    """Each holds the hashes of all that the workspace had, the corpus's files among them."""
    git(root, "update-ref", "--stdin", given=git(root, "for-each-ref", "--format=delete %(refname)", "refs/exps"))


def rewrite_history(root: Path, erased: Erased) -> None:
    """Only where an option named such a reader. Every commit stays, and the others' files stay as they are."""
    blobs = _blobs(root, "--batch", "--batch-all-objects")
    cleaned = {name: without_ids(text, erased) for name, text in blobs.items() if b"corpora" in text}
    if not (cleaned := {name: text for name, text in cleaned.items() if text != blobs[name]}):
        return
    # The user's stashes are entries of a reflog, so that one stays.
    refs = git(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").decode().split()
    stream = git(root, "fast-export", *refs, "--tags", "--show-original-ids", "--reencode=no", "--signed-tags=strip")
    for name, text in cleaned.items():
        before = b"original-oid %s\ndata %d\n%s" % (name.encode(), len(blobs[name]), blobs[name])
        stream = stream.replace(before, b"data %d\n%s" % (len(text), text))
    git(root, "fast-import", "--force", "--quiet", given=stream)
    git(root, "reset", "--quiet")
    git(root, "reflog", "expire", "--expire=now", "HEAD", *(ref for ref in refs if _has_reflog(root, ref)))
    git(root, "gc", "--quiet", "--prune=now")


def without_ids(text: bytes, erased: Erased) -> bytes:
    """Of params.yaml or dvc.lock, in the entries of the corpora that are being erased from."""

    def names_one(key: str, value: str, corpus: str) -> bool:
        is_erased = erased.test_for(corpus)
        if key == "skip":
            return skips_one(value, erased.columns, is_erased)
        return any(is_telling(one) and is_erased(one) for one in runs_of_words(value))

    def cleaned(node: Any, corpus: str) -> bool:
        changed = False
        for key, value in node.items() if isinstance(node, dict) else ():
            if key in NAMING_OPTIONS and corpus in erased.unfinished and isinstance(value, list | str):
                given = [value] if isinstance(value, str) else value
                if len(kept := [one for one in given if not names_one(key, str(one), corpus)]) < len(given):
                    node[key], changed = kept, True
            changed |= cleaned(value, str(key).removeprefix("corpora."))
        return changed

    with suppress(YAMLError):
        return as_yaml(document).encode() if cleaned(document := YAML().load(text), "") else text
    return text


def _has_reflog(root: Path, ref: str) -> bool:
    return subprocess.run(["git", "reflog", "exists", ref], cwd=root, check=False).returncode == 0


def _blobs(root: Path, *options: str, given: bytes = b"") -> dict[str, bytes]:
    stream, blobs = io.BytesIO(git(root, "cat-file", *options, given=given)), dict[str, bytes]()
    while header := stream.readline().split():
        content = stream.read(int(header[2]) + 1)[:-1] if header[1] != b"missing" else b""
        blobs |= {header[0].decode(): content} if header[1] == b"blob" else {}
    return blobs
