import math
import re
from dataclasses import replace

import polars as pl
import pytest
from report.shapes import audit_of, names, sections_of, study_of

from emobias.core.estimates import Estimate
from emobias.report.audit import audit_section
from emobias.report.audit_findings import audit_findings
from emobias.report.blocks import READER_QUESTION, TOPIC_QUESTION, Table, compared
from emobias.report.overview import overview_sections
from emobias.report.page import render
from emobias.report.reader_findings import reader_findings
from emobias.report.readers import readers_section

TOPICS, CLASSES = ["exam", "car", "dog"], ["joy", "fear"]


def test_words_claim_no_more_than_the_interval():
    said = [compared(Estimate(*one), "+", "-", "?") for one in ((2, 1, 3), (2, -1, 5), (-2, -3, -1), [math.nan] * 3)]
    assert said == ["+", "?", "-", "?"]


def test_findings_have_intervals_and_need_neither_paper():
    sections = sections_of(2, 3, 2)
    for finding in (finding for section in sections for finding in section.findings):
        assert re.search(r"\[−?[\d.]+, −?[\d.]+\]", finding)
        assert not re.search("probe|control|NPMI|PEB|TXT|PROFILE|the paper", finding)
    page = render("", sections, True)
    assert page.count(READER_QUESTION) == page.count(TOPIC_QUESTION) == 1
    assert not re.search(r"(Tables?|Figure) \d(?![\d and]* in (Miłkowski|Wegge))", page)


def test_a_tie_is_a_share_with_wilsons_interval():
    # 10 of 40: (0.25 + z²/80 ± z √(0.25 × 0.75/40 + z²/6400)) / (1 + z²/40) is 0.142 to 0.402.
    tie = audit_findings("emotion", audit_of(3, CLASSES), TOPICS)[0]
    assert "“exam”, 25% [14, 40] are labelled 'fear', against 10%" in tie


@pytest.mark.parametrize(("change", "helps"), [(5, True), (1, False)])
def test_a_chosen_mitigation_helps_only_if_the_test_shows_it(change, helps):
    assert ("helps" in audit_findings("emotion", audit_of(3, CLASSES, change=change), TOPICS)[2]) == helps


def test_a_mitigations_loss_is_named_with_its_gain():
    audit = audit_of(3, CLASSES)
    lost = pl.col("value", "low", "high") - 10 * (pl.col("measure") == "on_topic")
    finding = audit_findings("emotion", replace(audit, differences=audit.differences.with_columns(lost)), TOPICS)[2]
    assert "at a cost" in finding
    assert "−5.0 [−7.0, −3.0] on the others" in finding


@pytest.mark.parametrize(("cost", "tied", "biased"), [(5, True, True), (5, False, False), (1, True, False)])
def test_the_overview_gives_each_reports_own_verdict(cost, tied, biased):
    audit = audit_of(3, CLASSES, cost, tied)
    (overview,) = overview_sections({}, {"one": audit})
    (table,) = (block for block in overview.blocks if isinstance(block, Table))
    assert ("has a topic bias" in audit_findings("emotion", audit, TOPICS)[1]) == biased
    assert f"topic bias on {int(biased)} of 1" in overview.findings[0]
    assert ("yes" in table.rows[0]) == biased


def test_undefined_scores_are_never_shown_as_nan():
    def undefined(tables, *fields):
        blank = pl.col("^(value|low|high|f1)$") * math.nan
        return replace(tables, **{name: getattr(tables, name).with_columns(blank) for name in fields})

    study = undefined(study_of(names(3)), "agreement", "sizes")
    audit = undefined(audit_of(3, CLASSES), "scores", "differences", "matrices", "verdicts")
    sections = [readers_section(study, {}), audit_section("emotion", audit, TOPICS, ["a text"], "probe")]
    page = render("", sections + overview_sections({"one": study}, {"one": audit}), True)
    assert "It is unclear how far readers agree" in page
    assert not re.search(r">[^<]*\bnan\b", page)


def test_a_score_below_zero_is_explained():
    study = study_of(["joy", "fear"])
    below = replace(study, scores=study.scores.with_columns(pl.col("value") - 200))
    assert ["few texts are tested" in reader_findings(one)[1] for one in (study, below)] == [False, True]
