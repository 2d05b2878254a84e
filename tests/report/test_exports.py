import csv
import io
import re
import shutil
import subprocess

import pytest
from report.shapes import AWKWARD, names, sections_of, study_of

from emobias.core.estimates import Estimate, Unmeasured
from emobias.reporting.blocks import Section, Table
from emobias.reporting.exports import as_csv
from emobias.reporting.latex import NEEDS, as_latex
from emobias.reporting.page import Report
from emobias.reporting.readers import readers_section

TABLE = Table(
    "50% of R².",
    ["=name", "score"],
    [[r"\input{x}_&", Estimate(-1.25, -2, 0.5)], [" @SUM(A1)", Unmeasured("Nobody looked.")]],
)


def test_a_spreadsheet_gets_numbers_and_no_formula():
    assert list(csv.reader(io.StringIO(as_csv(TABLE)))) == [
        ["'=name", "score", "score low", "score high"],
        [r"\input{x}_&", "-1.25", "-2", "0.5"],
        ["' @SUM(A1)", "", "", ""],
    ]


def test_latex_gets_no_command():
    latex = as_latex(TABLE, simulated=True)
    assert (
        r"\caption{Simulated data. 50\% of R$^2$. A dash is a figure that can't be measured. Nobody looked.}" in latex
    )
    assert r"\textbackslash{}input\{x\}\_\& & \withinterval{$-$1.2}{$-$2}{0.5} \\" in latex


def test_agreement_and_small_p_values_are_exported_as_numbers():
    study = study_of(names(21))
    section = readers_section(study, {})
    rows = [
        row
        for block in section.all_blocks
        if isinstance(block, Table)
        for row in csv.DictReader(io.StringIO(as_csv(block)))
    ]
    lowest = study.agreement["value"].min()
    assert min(float(row["alpha"]) for row in rows if "alpha" in row) == pytest.approx(lowest, abs=1e-5)
    assert lowest < 0
    assert [float(row["p"]) for row in rows if "p" in row] == [2e-8]
    page = Report("", [section], True).html
    assert 'class="number">1.23</td>' in page
    assert "&lt; 0.001" in page


def test_files_are_named_after_the_corpus_the_layer_and_the_content(tmp_path):
    layers = "Mood / 2", "mood 2", "../喜び" * 90
    Report(
        "My_Study",
        [Section("", [], [Table("", ["a"], [], name="scores")], subject=layer) for layer in layers],
        methods="We.",
    ).export(tmp_path)
    named = {path.name for path in tmp_path.iterdir()}
    assert {"my-study-mood-2-scores.csv", "my-study-mood-2-scores_2.tex", "my-study-methods.txt"} < named
    assert len(named) == 7
    assert all(
        block.name for section in sections_of(2, 3, 2) for block in section.all_blocks if not isinstance(block, str)
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_latex_compiles_and_fits_the_page(tmp_path, layout):
    awkward = Table(AWKWARD[:150], [AWKWARD[:30], "[n]"], [[word, 1] for word in [AWKWARD, "\0\x7f", *AWKWARD.split()]])
    others = [awkward, Table("No rows.", ["a", "b"], []), Table("Many rows.", ["a", "b"], [["a", -1.0]] * 200)]
    Report("", [*sections_of(21, 30, 21), Section("", [], others)], True).export(tmp_path)
    tables = [rf"\input{{{path.name}}}\clearpage" for path in tmp_path.glob("*.tex")]
    preamble = [rf"\documentclass[{layout}]{{article}}", *re.findall(r"\\usepackage\S*}", NEEDS)]
    (tmp_path / "paper.tex").write_text("\n".join([*preamble, r"\begin{document}", *tables, r"\end{document}"]))
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert len(tables) > 10
    assert not re.findall("Overfull.*|Float too large.*", done.stdout)
    missing = {chr(int(code, 16)) for code in re.findall(r"Missing character U\+(\w+)", done.stdout)}
    assert "😀" in missing
    assert not missing & set("“”żółćąęñß…–→≥é")
