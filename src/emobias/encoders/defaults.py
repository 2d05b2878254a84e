"""Which encoder and cloze suit a language."""

from emobias.corpus.schema import Schema
from emobias.encoders import hub
from emobias.encoders.declared import as_declared, fills_masks
from emobias.encoders.spec import EncoderSpec

CLOZES = {
    "ar": "شعرت بـ <mask>.",
    "cs": "Cítil jsem <mask>.",
    "de": "Dabei fühlte ich mich <mask>.",
    "en": "It made me feel <mask>.",
    "es": "Me hizo sentir <mask>.",
    "fr": "Cela m'a rendu <mask>.",
    "it": "Mi ha fatto sentire <mask>.",
    "ja": "私は<mask>と感じた。",
    "nl": "Ik voelde me daardoor <mask>.",
    "pl": "Czuję przez to <mask>.",
    "pt": "Isso me fez sentir <mask>.",
    "ru": "Это вызвало у меня <mask>.",
    "sv": "Det fick mig att känna mig <mask>.",
    "tr": "Kendimi <mask> hissettim.",
    "uk": "Це викликало в мене <mask>.",
    "zh": "这让我感到<mask>。",
}
# What the model would put in an English cloze says how a text feels, and little of what it is about.
FEELINGS = tuple(
    """happy sad angry afraid scared disgusted sick ashamed guilty proud relieved surprised bored safe calm good bad
    great terrible anxious nervous excited lonely hurt upset annoyed furious embarrassed stupid loved grateful hopeful
    confused shocked disappointed frustrated jealous uncomfortable helpless dirty joy anger fear sadness disgust shame
    guilt trust""".split()  # noqa: SIM905
)
SENTENCE_ENCODERS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
# For English, and for any other language.
SIZES = {
    "small": SENTENCE_ENCODERS,
    "base": ("roberta-base", "xlm-roberta-base"),
    "large": ("roberta-large", "xlm-roberta-base"),
}


def base_language(code: str) -> str:
    return code.lower().replace("_", "-").split("-")[0]


def encoder_name(language: str, name_or_size: str) -> str:
    return SIZES[name_or_size][base_language(language) != "en"] if name_or_size in SIZES else name_or_size


def sentence_spec(language: str, model: str | None = None) -> EncoderSpec:
    """For telling what a text is about."""
    return as_declared(hub.pin(EncoderSpec(model=encoder_name(language, model or "small"))))


def emotion_spec(
    schema: Schema, model: str | None = None, cloze: str | None = None, max_tokens: int = 256
) -> EncoderSpec:
    """For telling how a text feels. An empty cloze asks for none, and so does a model that can't fill one."""
    language = base_language(schema.language)
    spec = hub.pin(EncoderSpec(model=encoder_name(language, model or "base"), max_tokens=max_tokens))
    if cloze is None and fills_masks(spec):
        # A multilingual model fills an English cloze after a text in any language.
        cloze = CLOZES.get(language, CLOZES["en"])
    words = FEELINGS if cloze == CLOZES["en"] and fills_masks(spec) else None
    return (
        spec.model_copy(update={"cloze": cloze, "blank": schema.blank, "words": words}) if cloze else as_declared(spec)
    )
