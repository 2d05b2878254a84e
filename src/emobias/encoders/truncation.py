from collections.abc import Sequence

from emobias.encoders.spec import EncoderSpec


def count_truncated(spec: EncoderSpec, texts: Sequence[str]) -> int:
    """How many texts are longer than the encoder's window."""
    # A token is at least a byte, so short texts need no tokenizer, whose import takes seconds.
    long = [text for text in texts if len((text + (spec.cloze or "")).encode()) + 4 > spec.max_tokens]
    if not long:
        return 0
    from emobias.encoders.tokens import tokenize
    from emobias.encoders.transformer import load_tokenizer

    return sum(item.truncated for item in tokenize(load_tokenizer(spec), spec, long))
