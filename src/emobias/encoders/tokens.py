"""Texts to token ids."""

from collections.abc import Sequence
from typing import Any

from emobias.core.errors import EmobiasError
from emobias.encoders.batches import Tokens
from emobias.encoders.spec import MASK, EncoderSpec


def tokenize(tokenizer: Any, spec: EncoderSpec, texts: Sequence[str]) -> list[Tokens]:
    """Cuts each text to the window. The cloze is added after the cut, so a long text never loses it."""

    def ids_of(pieces: Sequence[str]) -> list[list[int]]:
        # A text that happens to contain "<mask>" or "[SEP]" is still only text.
        return list(tokenizer(list(pieces), add_special_tokens=False, split_special_tokens=True)["input_ids"])

    opening, closing = _special_tokens(tokenizer)
    room = min(spec.max_tokens, tokenizer.model_max_length) - len(opening) - len(closing)
    if spec.cloze is None:
        prompted = ids_of([(spec.prompt or "") + text for text in texts])
        return [Tokens(opening + ids[:room] + closing, 0, len(ids) > room) for ids in prompted]
    if tokenizer.mask_token_id is None or MASK not in spec.cloze:
        raise EmobiasError(f"A cloze needs {MASK} in its sentence and a masked language model; got {spec.model}.")

    lead, _, tail = spec.cloze.partition(MASK)
    lead_ids, tail_ids = ids_of([" " + lead.strip(), tail])
    halves = [text.partition(spec.blank) if spec.blank else (text, "", "") for text in texts]
    befores, afters = ids_of([half[0].rstrip() for half in halves]), ids_of([half[2] for half in halves])
    tokens = []
    for (_, blank, _), before, after in zip(halves, befores, afters, strict=True):
        if blank:
            start = max(0, len(before) - max(room // 2, room - 1 - len(after)))
            left, right = before[start:], after[: room - 1 - len(before) + start]
            truncated = len(left) + len(right) < len(before) + len(after)
        else:
            kept = max(0, room - 1 - len(lead_ids) - len(tail_ids))
            left, right, truncated = before[:kept] + lead_ids, tail_ids, len(before) > kept
        ids = [*opening, *left, tokenizer.mask_token_id, *right, *closing]
        tokens.append(Tokens(ids, len(opening) + len(left), truncated))
    return tokens


def prompt_length(tokenizer: Any, prompt: str) -> int:
    """With the tokens that open a text."""
    return len(tokenizer(prompt)["input_ids"]) - len(_special_tokens(tokenizer)[1])


def _special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, special = sample["input_ids"], sample["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
