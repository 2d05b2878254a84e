"""What a model keeps of how its training file was read, and a request read in the same way."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.corpus.schema import TrainingFile
from emobias.corpus.source import Source
from emobias.files import names
from emobias.files.roles import Roles
from emobias.files.sheet import Sheet

DIALECT = {"sheet", "encoding", "separator", "quotes"}


def remember(
    main: Sheet, texts: Sheet | None, source: Source, roles: Roles, questions: Collection[str]
) -> TrainingFile:
    def column(sheet: Sheet | None, role: str) -> str | None:
        held = (name for (file, name), given in roles.given.items() if sheet and (file, given) == (sheet.name, role))
        return next(held, None)

    dialect = source.model_dump(include=DIALECT, exclude_defaults=True)
    unused = [name for name in main.headers if roles.given.get((main.name, name)) in (None, "demographic")]
    return TrainingFile(
        text_id=column(main, "text id"),
        dimension=column(main, "dimension"),
        value=column(main, "value"),
        texts_file=texts.name if texts else None,
        texts_file_id=column(texts, "text id"),
        literal=source.literal,
        unused=tuple(sorted(_digest([name]) for name in unused)),
        questions=tuple(sorted(_digest([question]) for question in questions)),
        dialect=dialect,
        headers=tuple(_digest(list(sheet.headers)) for sheet in (main, texts) if sheet and dialect),
    )


def was_unused(column: str, training: TrainingFile) -> bool:
    return _digest([column]) in training.unused


def was_asked(question: str, training: TrainingFile) -> bool:
    """Headers that ask no question are about a model's only dimension, and so are those that ask training's."""
    return not question or _digest([question]) in training.questions


def open_as_trained(path: Path, expected: Collection[str], training: TrainingFile, options: Source) -> Sheet:
    """The training file's dialect holds for a file that has that file's headers, unless `options` say otherwise."""
    from emobias.files.formats import open_sheet

    given = options.model_dump(include=DIALECT, exclude_unset=True)
    # A texts file was read without the main file's sheet and separator.
    for fields in (DIALECT, {"encoding", "quotes"}) if training.dialect and path.is_file() else ():
        dialect = {field: value for field, value in training.dialect.items() if field in fields}
        if "encoding" in dialect and _is_utf8(path):
            del dialect["encoding"]
        with suppress(EmobiasError):
            sheet = open_sheet(path, expected, Source.model_validate(dialect | given))
            if _digest(list(sheet.headers)) in training.headers:
                return replace(sheet, literal=training.literal)
    return replace(open_sheet(path, expected, options), literal=training.literal)


def _is_utf8(path: Path) -> bool:
    with suppress(UnicodeDecodeError):
        return "\0" not in path.read_bytes().decode()
    return False


def _digest(headers: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(map(names.fold, headers)).encode()).hexdigest()[:16]
