"""DeepL, through its official client. The key is read from the environment, and goes nowhere else."""

import os
from collections.abc import Iterator, Sequence

from emobias.core.errors import EmobiasError, TransientError, require_extra
from emobias.core.progress import note, progress

# DeepL takes 50 texts and 128 KiB in a request; JSON spends up to 12 bytes on a character.
TEXTS_PER_REQUEST, CHARACTERS_PER_REQUEST = 50, 10_000
# DeepL refuses these two as targets without a variant.
VARIANTS = {"en": "EN-GB", "pt": "PT-PT"}
KEPT = "What was translated so far is kept."


class DeepL:
    def identity(self, source: str, target: str) -> str:
        return "deepl"

    def __call__(self, texts: Sequence[str], source: str, target: str) -> Iterator[dict[str, str]]:
        deepl = require_extra("deepl", "deepl")
        if not (key := os.environ.get("DEEPL_AUTH_KEY", "").strip()):
            raise EmobiasError("Translating with DeepL needs a key. Put it in the environment as DEEPL_AUTH_KEY.")
        client = deepl.DeepLClient(key, server_url=os.environ.get("DEEPL_SERVER_URL"), send_platform_info=False)
        note(f"Sending {len(texts):,} texts ({sum(map(len, texts)):,} characters) to DeepL for '{target}'.")
        for batch in progress(list(_requests(texts)), f"Translating into {target}"):
            try:
                results = client.translate_text(
                    batch, source_lang=source.split("-")[0], target_lang=VARIANTS.get(target, target)
                )
            except deepl.AuthorizationException:
                raise EmobiasError("DeepL refused the key. Check DEEPL_AUTH_KEY.") from None
            except deepl.QuotaExceededException:
                raise EmobiasError(f"The DeepL quota is used up. Raise it, or run again next period. {KEPT}") from None
            except deepl.TooManyRequestsException:
                raise TransientError(f"DeepL's rate limit held through every retry. Run again later. {KEPT}") from None
            except deepl.DeepLException as error:
                raise EmobiasError(f"DeepL failed: {str(error).replace(key, '…')}. {KEPT}") from None
            yield {text: result.text for text, result in zip(batch, results, strict=True)}


def _requests(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == TEXTS_PER_REQUEST or sum(map(len, batch)) + len(text) > CHARACTERS_PER_REQUEST):
            yield batch
            batch = []
        batch.append(text)
    yield batch
