import polars as pl
import pytest

from emobias.cli.columns import keywords
from emobias.core.errors import EmobiasError
from emobias.files.loading import Input


def labelled(*texts):
    numbered = [f"{texts[index % len(texts)]} {index}" for index in range(40)]
    return pl.DataFrame({"text": numbered, "label": ["joy", "fear"] * 20}).write_csv()


FOREIGN = {
    "pl": "Paczka przyszła dziś wcześnie.",
    "de": "Ich war froh, als das Paket kam.",
    "es": "Mi perro se perdió en el parque.",
    "da": "Jeg glæder mig til at se dig igen.",
    "ru": "Посылка пришла рано.",
    "zh": "包裹提前到了，我们都很高兴。",
}


@pytest.mark.parametrize("others", [[FOREIGN["de"]], [FOREIGN["de"], "The parcel came a day early."] * 2])
def test_a_mix_is_undetermined(load, others):
    assert load(labelled("I was glad when the parcel came.", *others)).schema.language == "und"


def test_foreign_words_that_it_cannot_place_are_not_english(load):
    words = "Hand Angst Gift Kind Winter Sommer Hund Liebe Tod Krieg".split()  # noqa: SIM905
    assert load(pl.DataFrame({"text": words, "label": ["joy", "fear"] * 5}).write_csv()).schema.language in (
        "de",
        "und",
    )


@pytest.mark.parametrize(("code", "text"), FOREIGN.items())
def test_another_language_is_not_taken_for_english(load, code, text):
    assert load(labelled(text)).schema.language == code
    assert load(labelled(text), language="en").schema.language == "en"


@pytest.mark.parametrize(
    "text",
    [
        "text",
        "sunshine",
        "café number seven",
        "Storm batters coast, thousands flee",
        "omg lol sooo good 😍 #東京 @jürgen",
        "Zoë’s fiancé was at the café.",
    ],
)
def test_english_needs_no_function_words(load, text):
    assert load(labelled(text)).schema.language == "en"


@pytest.mark.parametrize("columns", [{"language": "English"}, {"language": "eng"}, {"translations": ["Polish=text"]}])
def test_a_language_s_name_is_no_code(columns):
    with pytest.raises(EmobiasError, match=r"takes CODE.*\. '\w+' is no language code"):
        keywords(columns)


@pytest.mark.parametrize("code", ["en", "pt-BR", "zh_Hans", "yue"])
def test_a_given_language_is_saved(code):
    assert Input.of("demo", {"language": code}).source.model_dump(exclude_unset=True) == {"language": code}
