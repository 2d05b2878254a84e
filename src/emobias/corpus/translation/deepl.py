"""DeepL, through its official client. The key is read from the environment, and goes nowhere else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from emobias.core.errors import EmobiasError, TransientError, require_extra
from emobias.core.progress import note, progress
from emobias.corpus.translation.languages import closest, parsed

# DeepL takes 50 texts and 128 KiB in a request; JSON spends up to 12 bytes on a character.
TEXTS_PER_REQUEST, CHARACTERS_PER_REQUEST = 50, 10_000
# DeepL refuses these two as targets without a variant.
VARIANTS = {"en": "EN-GB", "pt": "PT-PT"}
NO_SUCH_ROUTE = (404, 405, 501)
KEPT = "What was translated so far is kept."


class DeepL:
    def identity(self, source: str, target: str) -> str:
        return "deepl"

    def check(self, source: str, target: str) -> None:
        self._codes(source, target)

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        source_code, target_code = self._codes(source, target)
        note(f"Sending {len(texts):,} texts ({sum(map(len, texts)):,} characters) to DeepL for '{target}'.")
        with _connected() as client:
            for batch in progress(list(_requests(texts)), f"Translating into {target}"):
                results = client.translate_text(batch, source_lang=source_code, target_lang=target_code)
                yield {text: result.text for text, result in zip(batch, results, strict=True)}

    def _codes(self, source: str, target: str) -> tuple[str, str]:
        sources, targets = self._languages
        source_code = closest(parsed(source).language or source, (code for code in sources if "-" not in code))
        target_code = closest(VARIANTS.get(str(parsed(target)), target), set(targets) - set(VARIANTS))
        if not source_code:
            raise EmobiasError(f"DeepL doesn't translate from '{source}'. It has: {', '.join(sources)}.")
        if not target_code:
            raise EmobiasError(f"DeepL doesn't translate into '{target}'. It has: {', '.join(targets)}.")
        return source_code, target_code

    @cached_property
    def _languages(self) -> tuple[list[str], list[str]]:
        """The sources and the targets."""
        deepl = require_extra("deepl", "deepl")
        with _connected() as client:
            try:
                sources, targets = client.get_source_languages(), client.get_target_languages()
                return [one.code.lower() for one in sources], [one.code.lower() for one in targets]
            except deepl.DeepLException as error:
                if error.http_status_code not in NO_SUCH_ROUTE:
                    raise
        # A proxy may pass on translations only. The client lists the languages that it knew at its release.
        known = [code.lower() for name, code in vars(deepl.Language).items() if name.isupper()]
        return known, known


@contextmanager
def _connected() -> Iterator[Any]:
    deepl = require_extra("deepl", "deepl")
    if not (key := os.environ.get("DEEPL_AUTH_KEY", "").strip()):
        raise EmobiasError("Translating with DeepL needs a key. Put it in the environment as DEEPL_AUTH_KEY.")
    try:
        yield deepl.DeepLClient(key, server_url=os.environ.get("DEEPL_SERVER_URL"), send_platform_info=False)
    except deepl.AuthorizationException:
        raise EmobiasError("DeepL refused the key. Check DEEPL_AUTH_KEY.") from None
    except deepl.QuotaExceededException:
        raise EmobiasError(f"The DeepL quota is used up. Raise it, or run again next period. {KEPT}") from None
    except deepl.TooManyRequestsException:
        raise TransientError(f"DeepL's rate limit held through every retry. Run again later. {KEPT}") from None
    except deepl.DeepLException as error:
        # The client has already tried again, with growing pauses, after a lost connection or any status from 500.
        transient = isinstance(error, deepl.ConnectionException) or (error.http_status_code or 0) >= 500
        cause = str(error).replace(key, "…")
        raise (TransientError if transient else EmobiasError)(f"DeepL failed: {cause}. {KEPT}") from None


def _requests(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == TEXTS_PER_REQUEST or sum(map(len, batch)) + len(text) > CHARACTERS_PER_REQUEST):
            yield batch
            batch = []
        batch.append(text)
    yield batch
