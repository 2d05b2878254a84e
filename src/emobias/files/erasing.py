"""All of a corpus's files without some readers."""

import io
from collections.abc import Collection
from pathlib import Path

from emobias.corpus.removal import without_readers
from emobias.corpus.source import Source
from emobias.files.loading import with_vectors
from emobias.files.reader_tables import KEYED, PARQUET, AnswerTable, IsErased, ReaderTable, Rewritten

SIDE_FILES = "readers_file", "drop_readers"


def files_without(is_erased: IsErased, source: Source, reader_columns: Collection[str]) -> dict[str, Rewritten]:
    """Those that change, by field. The main file is last, since the others can be read beside its old version too.

    The paths of `source` are absolute.
    """
    answers = AnswerTable.of(source, reader_columns)
    paths = {field: Path(path) for field in SIDE_FILES if (path := getattr(source, field))}
    found = {
        field: ReaderTable.beside(path, answers.corpus, source).without(is_erased) for field, path in paths.items()
    }
    if (main := answers.without(is_erased)) and source.vectors:
        found["vectors"] = _keyed_vectors(answers, Path(source.vectors), is_erased)
    return {field: one for field, one in (found | {"file": main}).items() if one}


def _keyed_vectors(answers: AnswerTable, path: Path, is_erased: IsErased) -> Rewritten:
    """Vectors may be known only by the order in which their texts first appear, which changes when rows go."""
    corpus, stream = answers.corpus, io.BytesIO()
    gone = [number for number, one in corpus.readers.rows() if is_erased(answers.identities.get(one, one))]
    # Keyed ones may already lack a text that only those readers answered.
    kept = without_readers(corpus, gone)
    corpus = with_vectors(kept if path.name.endswith(KEYED + PARQUET) else corpus, path)
    table = corpus.texts.join(corpus.vectors, "text_id").join(kept.texts, "text", "semi").sort("text_id")
    table.unique("text", maintain_order=True).select("text", "vector").write_parquet(stream)
    return Rewritten(path.name.removesuffix(KEYED + PARQUET) + KEYED + PARQUET, stream.getvalue())
