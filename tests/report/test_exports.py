import csv
import io
import math
from xml.etree import ElementTree

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from emobias.core.estimates import Estimate
from emobias.report import figures
from emobias.report.blocks import Table, compared
from emobias.report.exports import as_csv
from emobias.report.latex import as_latex

TABLE = Table(
    "50% of R²",
    ["=name", "score"],
    [[r"\input{x}_&", Estimate(-1.25, -2, 0.5)], [" @SUM(A1)", Estimate(*[math.nan] * 3)]],
)


def test_a_spreadsheet_gets_numbers_and_no_formula():
    assert list(csv.reader(io.StringIO(as_csv(TABLE)))) == [
        ["'=name", "score", "score low", "score high"],
        [r"\input{x}_&", "-1.25", "-2", "0.5"],
        ["' @SUM(A1)", "", "", ""],
    ]


def test_latex_gets_no_command():
    latex = as_latex(TABLE, simulated=True)
    assert r"\caption{Simulated data. 50\% of R$^2$}" in latex
    assert r"\textbackslash{}input\{x\}\_\& & \withinterval{$-$1.2}{$-$2}{0.5} \\" in latex


@given(st.text(min_size=1, max_size=12))
def test_any_name_is_only_text_in_a_figure(name):
    table = pl.DataFrame({"name": f"<a>{name}", "value": [1.0], "low": 0.0, "high": 2.0})
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(figures.intervals(table, "x")).iter()}
    assert {"svg", "title"} <= tags <= {"svg", "g", "path", "line", "rect", "text", "tspan", "title"}


def test_words_claim_no_more_than_the_interval():
    said = [compared(Estimate(*one), "+", "-", "?") for one in ((2, 1, 3), (2, -1, 5), (-2, -3, -1), [math.nan] * 3)]
    assert said == ["+", "?", "-", "?"]
