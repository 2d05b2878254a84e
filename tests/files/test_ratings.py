from zipfile import ZipFile

import pytest
from files.studies import CLEAN, dimensions, pairs, ratings

from emobias.core.errors import EmobiasError
from emobias.corpus.assemble import EMPTY_ROW, REPEATED_PAIR
from emobias.corpus.source import Source
from emobias.files.read import read_source


def rated(*values):
    return "reader;text;joy\n" + "".join(f"r{index};t;{value}\n" for index, value in enumerate(values))


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1, 2, 3, 5], (1, 5, 1)),
        (["-3", "−1", "0.0", "+3"], (-3, 3, 1)),
        ([1, 3, 5, 7, 9], (1, 9, 1)),
        (["1", "1,5", "3", "n/a"], (1, 3, 0.5)),
        ([0.13, 0.5, 0.871], (0.13, 0.871, None)),
        ([0, 20, 45, 85, 99], (0, 99, 1)),
        (["1 - Not at all", "2", "3 (very)"], (1, 3, 1)),
    ],
)
def test_an_undeclared_scale_is_the_observed_one(load, values, scale):
    (dimension,) = load(rated(*values)).schema.dimensions
    assert (dimension.low, dimension.high, dimension.step) == scale


@pytest.mark.parametrize("strays", [[99], [-1], [9], [55], [-99], [98, 99], [-1, 99], [99] * 20])
def test_a_stray_code_never_joins_the_scale(load, strays):
    content = rated(1, 2, 3, 4, 5, *strays)
    with pytest.raises(EmobiasError, match=r"column 'joy'.*rows? 7.*--missing"):
        load(content)
    corpus = load(content, missing=tuple(map(str, strays)))
    assert (corpus.schema.dimensions[0].high, corpus.origin.dropped) == (5, {EMPTY_ROW: len(strays)})


@pytest.mark.parametrize("cell", ["secret", "inf", "#DIV/0!", "1,2,3"])
def test_a_cell_that_is_no_number_is_located_but_not_quoted(load, cell):
    with pytest.raises(EmobiasError, match=r"study.csv, column 'joy': 1 row .*\(row 4\).*--word") as error:
        load(rated(1, 2, cell, 3))
    assert cell not in str(error.value)


def test_a_comma_that_may_mark_thousands_is_refused(load):
    with pytest.raises(EmobiasError, match="thousands"):
        load(rated(250, 900, "1,000"))


def test_a_worded_scale(load):
    words = {"None": 0, "Agree": 1, "Strongly agree": 2}
    corpus = load(rated("none", " agree", "STRONGLY  AGREE"), words=words)
    assert (corpus.ratings.values.ravel().tolist(), corpus.schema.dimensions[0].words) == ([0, 1, 2], words)


def test_faults_for_the_gates_stay_in_the_tables(load, write):
    corpus = load("reader,text,joy\na,t,99\n,t,1\nb,,2\n", ratings=("joy=1:5",))
    assert sorted(corpus.ratings.values.ravel()) == [1, 2, 99]
    assert pairs(corpus).filter(pairs(corpus)["reader_id"].is_null())["row"].to_list() == [3]
    assert corpus.texts.filter(corpus.texts["text"].is_null())["row"].to_list() == [4]
    write("text_id,text,polish\n1,One,Raz\n2,Two,\n", "texts.csv")
    corpus = load("reader,text_id,joy\na,1,1\na,2,2\na,3,3\n", texts_file="texts.csv", translations={"pl": "polish"})
    assert pairs(corpus).filter(pairs(corpus)["text_id"].is_null())["row"].to_list() == [4]
    assert corpus.texts_in("pl") == ["Raz", None]
    assert (corpus.origin.files["texts"], corpus.origin.files["ratings"]) == ("texts.csv", "study.csv")


def test_a_stacked_pair_points_at_the_row_that_is_off_its_scale(load):
    corpus = load("reader,text,dimension,value\na,t,joy,1\na,t,fear,99\n", ratings=("fear=1:5", "joy=1:5"))
    assert corpus.answers.filter(value=99)["row"].to_list() == [3]


@pytest.mark.parametrize(
    "content",
    ["reader,text,joy\na,t,1\nb,t,3\na,t,2\n", "reader,text,dimension,value\na,t,joy,1\nb,t,joy,3\na,t,joy,2\n"],
)
def test_the_last_of_a_repeated_pair_is_kept(load, content):
    corpus = load(content)
    assert (ratings(corpus), corpus.origin.dropped) == ({("a", "t"): [2], ("b", "t"): [3]}, {REPEATED_PAIR: 1})


def test_a_pair_may_have_its_dimensions_on_separate_rows(load):
    content = "reader,text,joy,fear\na,t,1,\nb,t,3,\na,t,,2\nb,t,,4\n"
    corpus = load(content)
    assert (ratings(corpus), corpus.origin.dropped) == ({("a", "t"): [2, 1], ("b", "t"): [4, 3]}, {})
    corpus = load(content + "a,t,2,\n")
    assert (ratings(corpus)["a", "t"], corpus.origin.dropped) == ([2, 2], {REPEATED_PAIR: 1})
    assert pairs(load(content, ratings=("joy=1:2", "fear=1:5")))["row"].to_list() == [2, 4, 3, 5]


def test_inference_leaves_out_what_only_describes_a_row_a_reader_or_a_text(read):
    rows = [
        f"{4 * r + t},p{r},Here is text {t}.,{(r + t) % 5},{r * t},{r},{t},{20 + r},{'ab'[t % 2]}"
        for r in range(5)
        for t in range(4)
    ]
    corpus, reading = read("\n".join(["id,participant,wording,joy,rt_ms,openness,words,age,sex", *rows]))
    assert reading.roles == {"participant": "reader", "wording": "text", "joy": "rating", "age": "demographic"}
    assert len(corpus.texts) == 4
    assert {"text", "reader", "rating", "demographic", "scale of joy"} == set(reading.inferred)


def test_named_columns_are_the_only_ones(load):
    content = "reader,text,joy,fear,label,age,town\na,t,1,2,x,30,Ely\nb,t,2,1,x,40,Rye\n"
    corpus = load(content, ratings=("JOY",), demographics=("town",))
    assert (dimensions(corpus), corpus.schema.layers, set(corpus.demographics["field"])) == (["joy"], (), {"town"})


def test_two_ids_may_share_a_text_but_one_id_has_one_text(load):
    content = "reader,text_id,text,joy\na,1,Same,1\na,2,Same,2\nb,1,Same,3\nb,3,Other,3\nc,3,Other,1\n"
    assert load(content, text_id="text_id").texts["key"].to_list() == ["3", "1", "2"]
    with pytest.raises(EmobiasError, match=r"rows 5, 6, 7"):
        load(content + "d,3,Another,1\n", text_id="text_id")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,joy\na,1\nb,2\n", {}, "--reader"),
        ("text,who,joy\na,x,1\nb,y,2\n", {"ratings": ("joy",)}, "--reader COL; the candidates are 'who'"),
        ("rater,worker,text,joy\na,b,t,1\n", {}, "--reader COL; the candidates are 'rater', 'worker'"),
        ("reader,en,de,joy\na,It is fine.,Es ist gut.,1\n", {}, "--text COL; the candidates are 'en', 'de'"),
        ("reader,text,rodzaj,ocena\na,t,x,1\na,t,y,2\n", {}, "--dimension COL; the candidates are 'rodzaj'"),
        ("Super,It was fine.,We lost it.\n1,1,2\n2,2,1\n", {}, "whether these columns are texts: no. 1"),
        ("reader,text,dimension,value\na,t,,\n", {}, "names no dimension"),
        (CLEAN, {"ratings": ("jyo",)}, "Did you mean 'joy'"),
        (CLEAN, {"ratings": ("joy=5:1",)}, "LOW below HIGH"),
        (CLEAN, {"ratings": ("joy", "Joy")}, "Give it once"),
        (CLEAN, {"text": "reader", "reader": "reader"}, "both"),
        (CLEAN + "7,More,4,Woman\n", {"demographics": ("gender",)}, r"different answers.*rows 4, 5, 6"),
        (rated(3, 3), {"ratings": ("joy",)}, "show no scale"),
    ],
)
def test_what_is_not_obvious_is_asked_for(load, content, options, message):
    with pytest.raises(EmobiasError, match=message):
        load(content, **options)


def test_a_survey_error_quotes_no_text(load):
    with pytest.raises(EmobiasError, match=r"column no. 3: 1 row") as error:
        load("reader,It was a fine day,I am sad\na,1,2\nb,2,oops\nc,3,1\n")
    assert "sad" not in str(error.value)


def test_a_survey_in_words_needs_a_rating_for_every_word(load):
    content = "It was a fine day.,We lost the cup.,The lift went dark.\nA lot,Not at all,A bit\nA bit,A lot,A lot\n"
    words = {"A bit": 1, "A lot": 2}
    for given in ({}, words):
        with pytest.raises(EmobiasError, match="--word"):
            load(content, words=given)
    corpus = load(content, words=words | {"Not at all": 0}, ratings=("joy",))
    assert (len(corpus.readers), len(corpus.ratings), dimensions(corpus)) == (2, 6, ["joy"])


def test_a_survey_column_without_its_text_is_refused_until_ignored(load, write):
    write("id,text\n1,One\n2,Two\n", "texts.csv")
    content = "trial-V,1-V, 2-V\n9,1,2\n9,3,4\n"
    with pytest.raises(EmobiasError, match=r"'trial-V'.*--ignore"):
        load(content, texts_file="texts.csv")
    assert len(load(content, texts_file="texts.csv", ignore=("trial*",)).ratings) == 4


def test_a_readers_file_that_joins_nothing_is_refused(load, write):
    write("reader,age\nx,30\n", "readers.csv")
    with pytest.raises(EmobiasError, match="write the ids alike"):
        load(CLEAN, readers_file="readers.csv")


@pytest.mark.parametrize("options", [{}, {"text": "text", "reader": "user_id", "ratings": ("offensiveness=1:5",)}])
def test_popquorn(mirror, options):
    corpus, _ = read_source(Source(file="popquorn/raw_data.csv", **options), mirror)
    assert (len(corpus.texts), len(corpus.readers), len(corpus.ratings)) == (1_500, 262, 13_036)
    assert (dimensions(corpus), corpus.demographics["field"].n_unique()) == (["offensiveness"], 5)


def test_cawi2_as_three_files(mirror, tmp_path):
    with ZipFile(mirror / "cawi2-sample/sample_data.zip") as archive:
        archive.extractall(tmp_path)
    parts = {"file": "annotations", "texts_file": "texts", "readers_file": "annotators"}
    files = {key: f"cawi2_selected_{part}.csv" for key, part in parts.items()}
    corpus, _ = read_source(Source(**files), tmp_path)
    assert corpus.schema.language == "pl"
    assert (len(corpus.texts), len(corpus.readers), corpus.ratings.values.shape) == (100, 3_169, (5_348, 10))
    assert corpus.origin.dropped == {EMPTY_ROW: 12, REPEATED_PAIR: 5}


SLIDER = [
    "reader,text,joy,slider\na,It was fine.,99,99\nb,It was fine.,1,0\na,We lost it.,5,80\nb,We lost it.,,40\n",
    "reader,text,dimension,value\na,It was fine.,joy,99\na,It was fine.,slider,99\nb,It was fine.,joy,1\n"
    "b,It was fine.,slider,0\na,We lost it.,joy,5\na,We lost it.,slider,80\nb,We lost it.,slider,40\n",
    "reader,It was fine. [joy],It was fine. [slider],We lost it. [joy],We lost it. [slider]\na,99,99,5,80\nb,1,0,,40\n",
]


@pytest.mark.parametrize("content", SLIDER, ids=["long", "stacked", "wide"])
@pytest.mark.parametrize(
    "options", [{"missing": ("99",), "ratings": ("joy=1:5", "slider=0:100")}, {"missing": ("Joy=99",)}]
)
def test_a_code_spares_a_scale_that_it_lies_on(load, content, options):
    corpus = load(content, **options)
    assert ratings(corpus)["a", "It was fine."] == [None, 99]
    assert [dimension.missing for dimension in corpus.schema.dimensions] == [("99",), ()]


@pytest.mark.parametrize("content", SLIDER, ids=["long", "stacked", "wide"])
@pytest.mark.parametrize("declared", [(), ("slider=0:100",)])
def test_a_code_that_may_be_a_rating_needs_its_dimension(load, content, declared):
    with pytest.raises(EmobiasError, match="--missing 'slider=99'"):
        load(content, ratings=declared, missing=("99",))
    assert ("a", "It was fine.") not in ratings(load(content, ratings=declared, missing=("99", "slider=99")))
    with pytest.raises(EmobiasError, match="no dimension 'slidr'"):
        load(content, ratings=declared, missing=("slidr=99",))
