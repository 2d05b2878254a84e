import numpy as np
import pytest
from files.studies import labels

from emobias.core.errors import EmobiasError
from emobias.core.frames import estimate_in
from emobias.curation.majority import count_ties
from emobias.inference.topic_rule import OUTLIER
from emobias.topics.outside import audit_column
from emobias.topics.topics import Topics


def test_each_row_is_a_text_and_classes_keep_their_usual_spelling(load):
    corpus = load("user,text,Emotion\n1,a,Joy\n2,a,joy \n3,b,joy\n4,c,No emotion\n5,d,no_emotion\n6,e,\n7,None,None\n")
    assert corpus.texts_in() == ["None", "a", "a", "b", "c", "d"]
    assert (corpus.schema.layers[0].name, corpus.schema.layers[0].classes) == ("Emotion", ("No emotion", "None", "joy"))
    assert corpus.origin.dropped == {"text without a label in Emotion": 1}


def test_signs_tell_classes_apart(load):
    assert load("text,label\na,1\nb,-1\nc,1.0\nd,Su+\ne,Su-\n").schema.layers[0].classes == ("-1", "1", "Su+", "Su-")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("text,label\na,joy; fear\nb,joy\nc,\nd,fear\n", {}),
        ("text,label\na,joy|Fear|fear\nb,joy\nc,\nd,fear\n", {}),
        ('text,label\na,"fear, joy"\nb,joy\nc,\nd,fear\n', {}),
        ("text,label\na,\"['joy', 'fear']\"\nb,['joy']\nc,[]\nd,['fear']\n", {}),
        ("text,label\na,joy+fear\nb,joy\nc,\nd,fear\n", {"label_separator": "+"}),
        ("text,joy,fear\na,1,1.0\nb,TRUE,0\nc,0,no\nd,0,1\n", {"labels": ("label=joy,fear",)}),
        ("text,joy,fear\na,x,x\nb,x,\nc,,\nd,,x\n", {"labels": ("label=joy,f*",)}),
    ],
)
def test_every_way_to_write_several_labels(load, content, options):
    corpus = load(content, **options)
    assert labels(corpus) == [("a", ["fear", "joy"]), ("b", ["joy"]), ("c", []), ("d", ["fear"])]
    assert corpus.schema.layers[0].multi_label


@pytest.mark.parametrize(
    ("header", "one", "both", "blank", "layer"),
    [("label", "joy", "joy;fear", "", "label"), ("joy,fear", "x,", "x,x", ",", "label=joy,fear")],
)
def test_one_cell_of_two_classes_does_not_decide_what_blanks_mean(load, header, one, both, blank, layer):
    labelled = f"text,{header}\nboth,{both}\n" + f"one,{one}\n" * 30
    assert load(labelled, labels=(layer,)).schema.layers[0].multi_label
    content = labelled + f"blank,{blank}\n"
    with pytest.raises(EmobiasError, match=r"\(row 2\).*--blank-labels"):
        load(content, labels=(layer,))
    assert labels(load(content, labels=(layer,), blank_labels="no-class"))[0] == ("blank", [])
    corpus = load(content, labels=(layer,), blank_labels="unlabelled")
    assert (len(corpus.texts), corpus.origin.dropped) == (31, {"text without a label in label": 1})


def test_one_tick_in_each_row_is_a_single_label(load):
    assert not load("text,joy,fear\na,1,0\nb,0,1\n", labels=("emotion=joy,fear",)).schema.layers[0].multi_label


def test_a_comma_inside_a_class(load):
    assert len(load('text,label\na,"Yes, a little"\nb,No\n').schema.layers[0].classes) == 2
    unclear = 'text,label\na,"Yes, a little"\nb,Yes\n'
    with pytest.raises(EmobiasError, match="--label-separator"):
        load(unclear)
    assert load(unclear, label_separator="none").schema.layers[0].classes == ("Yes", "Yes, a little")


def test_readers_vote_once_each_and_ties_are_counted(load):
    votes = "1,a,joy\n2,a,joy\n3,a,fear\n1,b,joy\n2,b,fear\n1,c,joy\n1,c,joy\n1,c,fear\n"
    corpus = load("reader,text,label\n" + votes)
    assert labels(corpus) == [("a", ["joy"]), ("c", ["fear"])]
    assert (corpus.origin.dropped, count_ties(corpus)) == ({"repeated reader-text pair": 2}, {"label": 1})
    assert corpus.counts == {"texts": 3, "readers": 3, "ratings": 0, "votes": 6}
    assert corpus.votes.filter(text_id=1)["classes"].to_list() == [["joy"], ["fear"]]


def test_each_class_of_a_multi_label_layer_has_its_own_vote(load):
    corpus = load("reader,text,label\n1,a,joy;fear\n2,a,joy\n3,a,\n1,b,\n2,b,\n1,c,joy\n2,c,joy;fear\n")
    assert labels(corpus) == [("a", ["joy"]), ("b", [])]


def test_topics_and_predictions(load):
    corpus = load(
        "text,label,guess,area\na,Joy,joy,Work\nb,Fear,JOY,work\nc,Joy,,work\n", topic="area", predicted=("guess",)
    )
    assert labels(corpus, corpus.predictions) == [("a", ["Joy"]), ("b", ["Joy"])]
    assert corpus.texts["topic"].to_list() == ["work"] * 3


def test_a_predicted_class_that_no_text_has_is_a_mistake(load):
    rows = [f"{index},{label},{label if index < 30 else 'neutral'}" for index, label in enumerate(["joy", "fear"] * 30)]
    corpus = load("\n".join(["text,label,guess", *rows]), predicted=("guess",))
    outliers = np.full(60, OUTLIER)
    audit = audit_column(corpus, corpus.schema.layers[0], Topics(outliers, outliers), 0)
    assert estimate_in(audit.scores, measure="overall").value == pytest.approx(50)


def test_labels_in_the_texts_file_beside_ratings(load, write):
    write("id,text,kind\n1,One,joy\n2,Two,fear\n", "texts.csv")
    corpus = load("reader,id,joy\na,1,5\na,2,1\n", texts_file="texts.csv", ratings=("joy",), labels=("kind",))
    assert (labels(corpus), corpus.origin.files["labels"]) == ([("One", ["joy"]), ("Two", ["fear"])], "texts.csv")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,joy,fear\na,1,0\nb,3,1\n", {"labels": ("emotion=joy,fear",)}, r"column 'joy'.*row 3"),
        ("text,label\na,\n", {"labels": ("label",)}, "no text a label"),
        ("text,label,guess\na,joy,0\nb,fear,1\n", {"predicted": ("guess",)}, "none of the classes"),
        ("text,label,emotion,guess\na,x,y,x\n", {"predicted": ("guess",)}, "NAME=COL"),
        ("text,one,two\na,x,p\nb,x,p\nc,y,q\n", {}, "--label COL; the candidates are 'one', 'two'"),
    ],
)
def test_faulty_labels_are_refused(load, content, options, message):
    with pytest.raises(EmobiasError, match=message):
        load(content, **options)
