from emobias.corpus.source import Source
from emobias.files.loading import load_corpus


def lines_of(folder, content, **options):
    (folder / "study.csv").write_text(content)
    return load_corpus("study", Source(file="study.csv", **options), folder)[1].lines


def test_the_lines_say_what_was_inferred_and_left_unused(tmp_path):
    assert lines_of(tmp_path, "who,trial,text,joy,fear\nann,9,One,1,5\nbob,8,One,5,1\n", reader="who") == (
        "study.csv: delimited, long layout",
        "  reader: 'who'",
        "  text (inferred): 'text'",
        "  rating (inferred): 'joy', 'fear'",
        "  unused: 'trial'",
        "Scale of 'fear', 'joy': 1 to 5, in steps of 1 (inferred)",
    )


def test_the_lines_quote_no_text_of_a_survey(tmp_path):
    content = "We won it [joy],We won it [fear],We lost it [joy],We lost it [fear],Wow!\n1,2,3,4,x\n4,3,2,1,y\n"
    assert lines_of(tmp_path, content, ratings=("joy=1:5",)) == (
        "study.csv: delimited, wide layout",
        "  reader: 'reader'",
        "  text: 'text'",
        "  rating: 'joy'",
        "  unused: no. 5, 'fear'",
        "Scale of 'joy': 1 to 5, in steps of 1",
    )
