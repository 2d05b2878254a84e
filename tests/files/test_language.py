import polars as pl
import pytest

from emobias.cli.columns import keywords
from emobias.core.errors import EmobiasError
from emobias.files.loading import Input


def labelled(text):
    return pl.DataFrame({"text": [f"{text} {index}" for index in range(40)], "label": ["joy", "fear"] * 20}).write_csv()


@pytest.mark.parametrize(
    "text",
    [
        "Paczka przyszła dziś wcześnie.",
        "Ich war froh, als das Paket kam.",
        "Mi perro se perdió en el parque.",
        "Посылка пришла рано.",
        "包裹提前到了。",
    ],
)
def test_another_language_is_not_taken_for_english(load, text):
    assert load(labelled(text)).schema.language == "und"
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
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor ut labore et dolore",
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
