"""The texts behind the figures, and a report without them."""

import polars as pl
from support import IN_TEXTS, corpus_of, edit_params, legible, repro

import emobias
from emobias.curation.choices import choices_of
from emobias.curation.divisive import divisive_texts
from emobias.reporting.method import merged_in_words


def divisive(answers, **columns):
    rows = [(f"r{reader}", text, one) for text, own in answers.items() for reader, one in enumerate(own)]
    corpus = corpus_of(pl.DataFrame(rows, ["reader", "text", "said"], orient="row"), **columns)
    return divisive_texts(corpus, {"said": list(choices_of(corpus, corpus.schema.asked[0]))})


def test_many_readers_who_are_split_outrank_two_who_clash():
    answers = {"two clash": [0, 4], "split": [0, 4] * 5, "near": [1, 2, 2], "one": [4]}
    found = divisive(answers | {f"alike {n}": [n % 5] * 6 for n in range(9)}, ratings=("said=0:4",))
    assert found.select("text", "readers", "answers", "counts").rows() == [
        ("split", 10, ["0", "4"], [5, 5]),
        ("two clash", 2, ["0", "4"], [1, 1]),
        ("near", 3, ["1", "2"], [1, 2]),
    ]


def test_votes_and_sliders_have_their_spread_too():
    votes = divisive({"mixed": ["joy", "fear", "fear"], "alike": ["joy"] * 3}, labels=("said",))
    assert votes.select("text", "answers", "counts").rows() == [("mixed", ["fear", "joy"], [2, 1])]
    ticks = divisive({"mixed": ["joy; fear", "fear", None], "alike": ["joy; fear"] * 3}, labels=("said",))
    assert ticks.select("text", "answers", "counts").rows() == [("mixed", ["fear", "joy", "(none)"], [2, 1, 1])]
    slider = divisive({"wide": [*range(0, 100, 5)], "alike": [50] * 20}, ratings=("said=0:100",))
    assert slider.select(pl.col("answers").list.first(), "counts").rows() == [("0 to 20", [4] * 5)]


def test_each_example_has_the_topic_and_label_that_it_stands_under(workspace, study_file):
    audit = emobias.TopicAudit.load(workspace / "work/study/studies/audit")
    truth = {text: own for text, *own in pl.read_csv(study_file).select("text", "planted_topic", "emotion").rows()}
    for topic, label, text in audit.samples.select("topic", "class", "text").rows():
        assert truth[text] == [audit.topics.names[topic], label]
    shown = audit.associations.join(audit.samples.group_by("topic", "class").len(), ["topic", "class"], "left")
    assert shown["len"].fill_null(0).to_list() == shown["texts"].clip(0, 3).to_list()


def test_one_setting_leaves_every_text_out_of_the_results(copied):
    def quoting():
        files = (path for path in (copied / "results").rglob("*") if path.is_file())
        return {path.suffix for path in files if f". {IN_TEXTS}".encode() in legible(path)}

    assert quoting() == {".html", ".csv", ".tex", ".parquet"}
    edit_params(copied, {"report.quotations": False})
    repro(copied, "--single-item", "report@study")
    assert quoting() == set()
    page = (copied / "results/study/report.html").read_text()
    assert ("No text is quoted" in page, "#texts-" in page) == (True, False)


def test_merged_spellings_are_named():
    table = pl.DataFrame({"text": [*"abcde"], "emotion": ["Joy", "joy", "joy", "fear", "fear"]})
    said = "Classes of 'emotion' were merged or renamed from the source's: 'joy' stands for “Joy” and “joy”."
    assert merged_in_words(corpus_of(table).origin) == {"emotion": said}
    assert merged_in_words(corpus_of(table[1:]).origin) == {}


def test_isears_guilt_is_said_to_count_as_shame(mirror):
    assert emobias.read("isear").origin.merged == {"emotion": {"shame": ("shame", "guilt")}}


def test_the_methods_paragraph_has_this_runs_settings(workspace):
    paragraph, *references = (workspace / "results/study/exports/study-methods.txt").read_text().split("\n\n")
    for said in (
        "200 texts, 40 readers",
        "3 folds",
        "1 split",
        "came with the corpus",
        "networks.min_steps=60",
        "seed 0",
    ):
        assert said in paragraph
    assert f"emobias {emobias.__version__}" in paragraph
    assert "networks.epochs" not in paragraph
    assert [entry.partition(",")[0] for entry in references] == ["Krippendorff", "Miłkowski", "Wegge"]
