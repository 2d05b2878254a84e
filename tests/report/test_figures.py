from dataclasses import replace
from xml.etree import ElementTree

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from report.shapes import audit_of, names, sections_of

from emobias.reporting import figures
from emobias.reporting.audit import audit_section
from emobias.reporting.blocks import Figure
from emobias.reporting.names import short_names
from emobias.topics.classifiers.probe import Probe


def texts_in(drawing, tag):
    return [element.text for element in ElementTree.fromstring(drawing.svg).iterfind(f".//{{*}}{tag}")]


def drawings_of(audit):
    section = audit_section("emotion", audit, ["exam", "car", "dog"], Probe.description)
    return [block.drawing for block in section.all_blocks if isinstance(block, Figure)]


@given(st.text(min_size=1, max_size=12))
def test_any_name_is_only_text_in_a_figure(name):
    table = pl.DataFrame({"name": f"<a>{name}", "value": [1.0], "low": 0.0, "high": 2.0})
    drawing = figures.intervals(table, "name", "x")
    for svg in (drawing.svg, drawing.for_phones):
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg).iter()}
        assert {"svg", "title"} <= tags <= {"svg", "g", "path", "line", "rect", "text", "tspan", "title"}


@given(st.lists(st.text("ab 喜", max_size=30), unique=True, max_size=8))
def test_cut_names_stay_distinct(middles):
    cut = short_names([f"a long common start{middle}a long common end" for middle in middles], 22)
    assert len(set(cut)) == len(middles)
    assert all(len(name) <= 22 for name in cut)


def test_a_cut_name_keeps_the_word_that_sets_it_apart():
    asked = [f"How strongly did you feel {emotion} while you read this text" for emotion in ("joy", "fear")]
    assert short_names([*asked, "anger"], 22) == ["…feel joy while…", "…feel fear while…", "anger"]


def test_long_names_have_a_label_each_and_are_whole_on_hover():
    drawing = figures.intervals(
        pl.DataFrame({"name": names(21)}).with_columns(value=1.0, low=0.0, high=2.0), "topic", "F1"
    )
    assert len({text for text in texts_in(drawing, "text") if len(text) > 4}) == 21
    assert set(texts_in(drawing, "title")) == {f"topic: {name}; F1: 1.0 [0.0, 2.0]" for name in names(21)}


def test_heat_map_cells_have_two_decimals_a_true_minus_and_named_fields():
    drawing = drawings_of(audit_of(3, ["joy", "fear"]))[0]
    assert {"0.00", "0.50", "−0.20"} <= set(texts_in(drawing, "text"))
    assert not [text for text in texts_in(drawing, "text") if text.startswith(("-", "−0.00"))]
    assert texts_in(drawing, "title")[1] == (
        "topic: 1. exam; label: fear; NPMI: 0.50; clear tie: yes; texts: 10; share of the topic: 25% [14, 40]; "
        "share over all topics: 10%"
    )


def test_whatever_a_figure_says_on_hover_is_in_its_table():
    blocks = [block for section in sections_of(2, 3, 2) for block in section.all_blocks]
    drawings = [block.drawing for block in blocks if isinstance(block, Figure)]
    assert len(drawings) >= 10
    for drawing in drawings:
        table = drawing.values
        rows = [{*table.header, *(table.shown(cell, place) for place, cell in enumerate(row))} for row in table.rows]
        hovers = [{part.rpartition(": ")[2] for part in hover.split("; ")} for hover in texts_in(drawing, "title")]
        assert hovers
        assert all(any(hover <= row for row in rows) for hover in hovers)


def test_methods_share_one_colour_scale():
    audit = audit_of(3, ["joy", "fear"])
    lower = audit.matrices.with_columns(method=pl.lit("reweighting"), f1=pl.col("f1") - 30)
    fills = [
        [cell.get("fill") for cell in ElementTree.fromstring(drawing.svg).iterfind(".//{*}title/..")]
        for drawing in drawings_of(replace(audit, matrices=pl.concat([audit.matrices, lower])))[-2:]
    ]
    assert len(fills[0]) == 9
    assert not set(fills[0]) & set(fills[1])
