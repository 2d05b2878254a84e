import sys

import polars as pl
import pytest
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt
from support import IN_IDS, cli, voted_table

import emobias
from emobias.core.frames import estimate_in
from emobias.core.spreadsheets import for_spreadsheets

pytestmark = pytest.mark.slow
NUMBER = pl.col("reader").str.tail(4).cast(int)
MARKUP = "<b>[a](http://example.org) | *b*"
COLUMNS = {
    "ratings": "joy=0:4",
    "labels": "mood",
    "label_separator": "none",
    "topic": "planted_topic",
    "demographics": ["gender", "home"],
}


@pytest.fixture(scope="module")
def table():
    """Ten readers give one answer throughout, and nobody else differs from the rest."""
    careless = NUMBER < 10
    return voted_table(reader_effect=0, readers=70, each=30).with_columns(
        joy=pl.when(careless).then(NUMBER % 2 * 4).otherwise("joy"),
        mood=pl.when(careless).then(pl.lit("flat")).otherwise("mood").replace("dark", MARKUP),
        home=pl.when(NUMBER < 2).then(pl.lit("a rare place")).otherwise(pl.lit("a town")),
        reader=IN_IDS + pl.col("reader"),
    )


@pytest.fixture(scope="module")
def studied(table):
    corpus = emobias.read(table, **COLUMNS)
    return corpus, emobias.study_readers(corpus, "quick"), emobias.audit_topics(corpus, "quick")


@pytest.fixture(scope="module")
def folder(studied, tmp_path_factory):
    return emobias.publish(studied[0], tmp_path_factory.mktemp("published") / "corpus", *studied[1:], effort="quick")


def test_the_report_says_that_the_gain_from_a_history_was_the_careless_readers(studied):
    _, study, audit = studied
    assert study.gain.low > 0 > estimate_in(study.without_flagged, figure="gain").low
    report = emobias.report(study, audit)
    (finding,) = [one for one in report.findings if "ignore the text" in one]
    assert finding.startswith("10 of 70 readers") and "changes for" in finding and "the gain from a history" in finding
    assert audit.without_flagged["layer"].to_list() == ["mood"]
    assert IN_IDS not in report.html


def test_the_audit_takes_gold_from_the_readers_alone_and_loses_no_text(studied):
    corpus, _, audit = studied
    assert emobias.curate(corpus, "quick").tables.questions["tied"].sum() > 0
    gold = emobias.gold(corpus, "quick").join(corpus.texts, "text").filter(pl.col("mood_readers") > 0)
    audited = gold.join(audit.predictions.unique("text_id").select("text_id", pl.col("truth").list.first()), "text_id")
    assert len(audited) == len(gold)
    assert (audited["truth"] == audited["mood_gold_without_text"]).all()
    assert audited["mood_gold_without_text"].equals(
        emobias.gold(corpus, without_text=True).join(audited.select("text"), "text", maintain_order="right")[
            "mood_gold"
        ]
    )


def test_datasets_loads_the_folder(folder, table, tmp_path):
    each = f"len(datasets.load_dataset({str(folder)!r}, name, split='train'))"
    load = f"import datasets; print([{each} for name in (None, 'gold_without_text', 'answers')])"
    done = cli(sys.executable, "-c", load, HF_HUB_OFFLINE="1", HF_DATASETS_CACHE=str(tmp_path))
    assert done.stdout.strip() == str([*[table["text"].n_unique()] * 2, len(table)])
    assert DatasetCard.load(folder / "README.md").data.language == ["en"]


def test_the_answers_are_all_there_under_pseudonyms_that_say_nothing_of_the_ids(folder, table):
    answers = pl.read_parquet(folder / "answers.parquet")
    assert answers.columns == ["text", "reader", "joy", "mood"]

    def by_reader(rows):
        said = pl.concat_str("text", pl.col("joy").cast(int), "mood").sort().str.join()
        return rows.group_by("reader").agg(said=said).sort("reader")["said"].to_list()

    assert sorted(by_reader(answers)) == sorted(by_reader(table)) and by_reader(answers) != by_reader(table)
    held = (
        "".join(pl.read_parquet(file).write_csv() for file in folder.glob("*.parquet"))
        + (folder / "README.md").read_text()
    )
    assert IN_IDS not in held and "a rare place" not in held


def test_the_datasheet_has_the_findings_and_gaps_and_keeps_names_as_text(folder, studied):
    text = DatasetCard.load(folder / "README.md").text
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert "<b>" not in page and "<a " not in page and "&lt;b&gt;[a](http://example.org) | *b*" in page
    assert f"{studied[1].alpha['mood']:.2f}" in page and "Knowing the reader helps" in page
    assert "the finding changes for" in page and "<h3>Without the flagged readers</h3>" in page
    assert text.count("**TO FILL IN:**") >= 4 and "This wasn't studied" not in text


def test_your_own_split_is_published_as_splits(table, tmp_path):
    table = table.with_columns(
        set=pl.when(pl.col("planted_topic") == "football").then(pl.lit("test")).otherwise(pl.lit("train"))
    )
    folder = emobias.publish(emobias.read(table, split="set", **COLUMNS), tmp_path / "new", effort="quick")
    for config in DatasetCard.load(folder / "README.md").data.configs:
        texts = {one["split"]: set(pl.read_parquet(folder / one["path"])["text"]) for one in config["data_files"]}
        assert texts == {part: set(table.filter(set=part)["text"]) for part in ("train", "test")}


def test_publishing_overwrites_nothing_and_mixes_no_corpora(folder, studied, table, tmp_path):
    with pytest.raises(emobias.EmobiasError, match="isn't empty"):
        emobias.publish(studied[0], folder, effort="quick")
    with pytest.raises(emobias.EmobiasError, match="another corpus"):
        emobias.publish(emobias.read(table[1:], **COLUMNS), tmp_path / "new", studied[1], effort="quick")


def test_the_commands_give_what_the_library_gives(table, studied, tmp_path):
    table.write_csv(file := tmp_path / "study.csv")
    options = file, "--rating", "joy=0:4", "--label", "mood", "--label-separator", "none", "--effort", "quick"
    assert cli("emobias", "gold", *options).stdout == emobias.gold(studied[0], "quick").write_csv()
    cli("emobias", "publish", *options, tmp_path / "corpus", "--no-studies", "--language", "no")
    card = DatasetCard.load(tmp_path / "corpus" / "README.md")
    assert card.data.language == ["no"] and card.text.count("This wasn't studied") == 2


def test_a_curation_saves_and_loads(studied, tmp_path):
    curation = emobias.curate(studied[0], "quick")
    again = emobias.Curation.load(curation.save(tmp_path / "saved"))
    assert repr(again) == repr(curation) and again.gold.equals(curation.gold) and again.screen.equals(curation.screen)


def test_a_formula_stays_text_and_a_mention_stays_as_it_is():
    run, kept = (
        ["=1+1", " =A1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+HYPERLINK(A1)"],
        ["@user hello (again)", "- no", "a=b"],
    )
    assert for_spreadsheets(pl.DataFrame({"=x": run + kept})).to_dict(as_series=False) == {
        "'=x": [f"'{one}" for one in run] + kept
    }
