import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.shapes import audit_of, names, sections_of, study_of

from emobias.core.estimates import Estimate, Unmeasured
from emobias.reporting.audit import audit_section
from emobias.reporting.audit_findings import audit_findings, share_of_topic
from emobias.reporting.blocks import Table, compared
from emobias.reporting.overview import Studied, overview_report
from emobias.reporting.page import Report
from emobias.reporting.reader_findings import reader_findings
from emobias.reporting.readers import readers_section
from emobias.reporting.summary import disagreement, knowing_the_reader, next_steps, topics_and_labels
from emobias.topics.classifiers.probe import Probe

TOPICS, CLASSES = ["exam", "car", "dog"], ["joy", "fear"]


def studied(name, study=None, audit=None, simulated=False):
    audits = {"emotion": audit} if audit else {}
    answers = disagreement(study, None), knowing_the_reader(study), topics_and_labels(audits, {}, TOPICS)
    return Studied(name, f"results/{name}/report.html", simulated, 100, answers, study, audits)


def test_the_overview_links_to_each_report_and_keeps_simulated_corpora_apart():
    study, audit = study_of(CLASSES), audit_of(3, CLASSES)
    corpora = [studied("real", study, audit), studied("plain"), studied("made-up", study, audit, simulated=True)]
    overview = overview_report(corpora)
    assert not overview.simulated
    assert [re.search(r"\d of \d", finding)[0] for finding in overview.findings] == ["1 of 1"] * 2
    above, apart = overview.html.split("Simulated corpora</h2>")
    assert ("made-up" in above, "<svg" in above) == (False, True)
    assert all(f'href="{one.report}"' in page for one, page in zip(corpora, (above, above, apart), strict=True))
    assert overview_report(corpora[2:]).simulated


@pytest.mark.parametrize(
    ("cost", "tied", "verdict"),
    [(5, True, "Yes."), (1, True, "They give clues, at no clear cost."), (5, False, "There is no clear sign of it.")],
)
def test_the_first_screen_says_yes_to_topics_only_with_the_verdict(cost, tied, verdict):
    audits = {"emotion": audit_of(3, CLASSES, cost, tied)}
    answer = topics_and_labels(audits, {}, TOPICS)
    assert answer.verdict == verdict
    assert f"[{cost - 2:.1f}, {cost + 2:.1f}]".replace("-", "−") in answer.evidence
    assert any("split" in step for step in next_steps(None, audits, None, [], True)) == tied


@pytest.mark.parametrize(("shift", "verdict"), [(0, "Yes."), (-4, "Not clearly."), (-9, "No, it hurts.")])
def test_the_first_screen_says_yes_to_readers_only_with_the_interval(shift, verdict):
    study = study_of(CLASSES)
    study = replace(study, gains=study.gains.with_columns(pl.col("value", "low", "high") + shift))
    assert knowing_the_reader(study).verdict.startswith(verdict)
    assert ("Most of the gain takes" in knowing_the_reader(study).verdict) == (not shift)
    assert any("predict for them" in step for step in next_steps(study, {}, None, [], True)) == (not shift)
    assert not any("predict for them" in step for step in next_steps(study, {}, None, ["readers"], True))


@pytest.mark.parametrize(("alpha", "verdict"), [(0.3, "Yes, often."), (0.66, "It is unclear."), (0.9, "Not much.")])
def test_the_first_screen_says_that_readers_disagree_only_with_the_interval(alpha, verdict):
    study = study_of(CLASSES)
    agreement = study.agreement.with_columns(value=alpha, low=alpha - 0.05, high=alpha + 0.05)
    assert disagreement(replace(study, agreement=agreement), None).verdict == verdict


def test_words_claim_no_more_than_the_interval():
    said = [compared(Estimate(*one), "+", "-", "?") for one in ((2, 1, 3), (2, -1, 5), (-2, -3, -1))]
    assert said == ["+", "?", "-"]


def test_findings_have_intervals_and_need_neither_paper():
    sections = sections_of(2, 3, 2)
    for finding in (finding for section in sections for finding in section.findings):
        assert re.search(r"\[−?[\d.]+, −?[\d.]+\]", finding)
        assert not re.search("probe|control|NPMI|PEB|TXT|PROFILE|the paper", finding)
    page = Report("", sections, True).html
    assert not re.search(r"(Tables?|Figure) \d(?![\d and]* in (Miłkowski|Wegge))", page)


def test_a_tie_is_a_share_with_wilsons_interval():
    # 10 of 40: (0.25 + z²/80 ± z √(0.25 × 0.75/40 + z²/6400)) / (1 + z²/40) is 0.142 to 0.402.
    tie = audit_findings("emotion", audit_of(3, CLASSES), TOPICS)[0]
    assert "“exam”, 25% [14, 40] are labelled 'fear', against 10%" in tie
    assert share_of_topic({"texts": 50, "topic_texts": 200, "different_texts": 40}) == "25% [14, 40]"


@pytest.mark.parametrize(
    ("changes", "helps"),
    [
        ({}, True),
        ({"change": 1}, False),
        ({"over_majority": -3}, False),
        ({"cross_topic": 0}, True),
        ({"cross_topic": 0, "shortcut": 0}, False),
    ],
)
def test_a_chosen_mitigation_helps_only_if_the_test_shows_it(changes, helps):
    assert ("helps" in audit_findings("emotion", audit_of(3, CLASSES, **changes), TOPICS)[2]) == helps


def test_a_mitigations_loss_is_named_with_its_gain():
    finding = audit_findings("emotion", audit_of(3, CLASSES, on_topic=-5), TOPICS)[2]
    assert "at a cost" in finding
    assert "−5.0 [−7.0, −3.0] elsewhere" in finding


def test_the_gain_that_is_reported_is_that_of_the_saved_strength():
    audit = audit_of(3, CLASSES)
    other = audit_of(3, CLASSES, change=9).differences.with_columns(strength=2.0)
    finding = audit_findings("emotion", replace(audit, differences=pl.concat([other, audit.differences])), TOPICS)[2]
    assert "+5.0" in finding
    assert "+9.0" not in finding


@pytest.mark.parametrize(("cost", "tied", "biased"), [(5, True, True), (5, False, False), (1, True, False)])
def test_the_overview_gives_each_reports_own_verdict(cost, tied, biased):
    audit = audit_of(3, CLASSES, cost, tied)
    overview = overview_report([studied("one", audit=audit)]).sections[1]
    (table,) = (block for block in overview.blocks if isinstance(block, Table))
    assert ("has a topic bias" in audit_findings("emotion", audit, TOPICS)[1]) == biased
    assert f"topic bias on {int(biased)} of 1" in overview.findings[0]
    assert ("yes" in table.rows[0]) == biased


@given(st.integers(0, 999))
def test_any_figure_may_be_unmeasured_and_the_page_then_says_why(seed):
    random = np.random.default_rng(seed)

    def without_some(tables, *fields):
        reason = pl.lit("Nobody looked.")
        lost = [name for name in fields if random.random() < 0.5] or fields[:1]
        blank = {"low": pl.lit(None, pl.Float64), "high": pl.lit(None, pl.Float64), "reason": reason}
        return replace(tables, **{name: getattr(tables, name).with_columns(**blank) for name in lost})

    study = without_some(study_of(names(2)), "agreement", "scores", "gains", "sizes")
    audit = without_some(audit_of(3, CLASSES), "verdicts", "differences")
    for findings in (reader_findings(study), audit_findings("emotion", audit, TOPICS)):
        assert not re.search(r"\bnan\b|None|undefined|– ", " ".join(findings))
    if study.agreement["reason"][0]:
        assert reader_findings(study)[0] == "How far readers agree can't be measured. Nobody looked."
    if seed % 8 == 0:  # Drawing is slow.
        sections = [readers_section(study, {}), audit_section("emotion", audit, TOPICS, Probe.description)]
        page = Report("", [*sections, *overview_report([studied("one", study, audit)]).sections], True).html
        assert "Nobody looked." in page
        assert not re.search(r">[^<]*\b(nan|None)\b", page)


def test_a_figure_that_was_not_measured_cannot_be_put_in_a_sentence():
    with pytest.raises(TypeError, match="Nobody looked"):
        format(Unmeasured("Nobody looked."))


def test_no_clear_bias_says_how_large_one_could_be():
    assert "A bias of up to 3.0 points isn't ruled out" in audit_findings("emotion", audit_of(3, CLASSES, 1), TOPICS)[1]


def test_a_score_below_zero_is_explained():
    study = study_of(["joy", "fear"])
    below = replace(study, scores=study.scores.with_columns(pl.col("value") - 200))
    assert ["Always guessing the average" in reader_findings(one)[1] for one in (study, below)] == [False, True]
