"""A report's first screen: three answers and what to do next, in words that need neither paper."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from emobias.core.estimates import Estimate, Unmeasured, is_positive
from emobias.core.frames import estimate_in, where
from emobias.curation.study import CurationTables
from emobias.readers.profile.evaluation import NO_HISTORY, PROFILE
from emobias.readers.summary import ReaderTables
from emobias.reporting import audit, collecting, curation, readers
from emobias.reporting.audit_findings import share_of_topic, strongest_ties
from emobias.reporting.blocks import Answer, compared, counted, listed, number, signed
from emobias.reporting.reader_findings import RELIABLE, answers_needed, history_lengths
from emobias.topics.audit import Audit

DISAGREE, READER, TOPICS = "Do readers disagree?", "Does knowing the reader help?", "Do topics stand in for labels?"
UNMEASURED, UNSTUDIED = "It can't be measured.", "This wasn't studied."
LAYERS_SHOWN = 2


def disagreement(study: ReaderTables | None, tables: CurationTables | None) -> Answer:
    if study:
        alpha, section = estimate_in(study.agreement, dimension=None), readers.TITLE
        which = ", on average over the questions" * (len(study.agreement) > 2)
    elif tables and tables.agreement.width:
        rows = where(tables.agreement, without_flagged=False).filter(pl.col("level") != "ordinal")
        alpha, section = estimate_in(lowest := rows.sort("value", nulls_last=True).head(1)), curation.TITLE
        which = f" on “{lowest['question'].item()}”, where it is lowest" * (len(rows) > 1)
    else:
        return Answer(DISAGREE, UNMEASURED, "Each text has just one label, and it takes several readers' answers.")
    if isinstance(alpha, Unmeasured):
        return Answer(DISAGREE, UNMEASURED, alpha.reason, section)
    verdict = "Yes, often." if alpha.high < RELIABLE else "Not much." if alpha.low > RELIABLE else "It is unclear."
    evidence = (
        f"Their agreement about the same text is {alpha:.2f}{which}. Full agreement is 1, and chance is 0. Under "
        f"{RELIABLE:.2f}, one reader's answer can't be relied on."
    )
    return Answer(DISAGREE, verdict, evidence, section)


def knowing_the_reader(study: ReaderTables | str | None) -> Answer:
    """`study` may be the reason why there is none."""
    if study is None:
        return Answer(
            READER, UNSTUDIED, "It takes a reader study, of ratings or labels with a column that says who gave them."
        )
    if isinstance(study, str):
        return Answer(READER, UNMEASURED, study)
    if isinstance(gain := study.gain, Unmeasured):
        return Answer(READER, UNMEASURED, gain.reason, readers.TITLE)
    r2 = dict(where(study.scores, task="regression", dimension=None).select("scenario", "value").rows())
    needed, word = answers_needed(study), study.answer_word
    yes = f"Yes. Most of the gain takes {needed}." if needed else "Yes."
    evidence = (
        f"Knowing nothing of a reader, a model explains {number(r2[NO_HISTORY])}% of the variation in their {word}s. "
        f"Given their {word}s of other texts, it explains {number(r2[PROFILE])}%: a change of {signed(gain)} points."
    )
    evidence += f" {history_lengths(study.histories, word)}"
    return Answer(READER, compared(gain, yes, "No, it hurts.", "Not clearly."), evidence, readers.TITLE)


def topics_and_labels(audits: Mapping[str, Audit], skipped: Mapping[str, str], names: Sequence[str]) -> Answer:
    """Both are by layer."""
    if not audits:
        if skipped:
            return Answer(TOPICS, UNMEASURED, " ".join(dict.fromkeys(skipped.values())))
        return Answer(TOPICS, UNSTUDIED, "It takes a topic audit, of texts with labels such as 'joy' or 'anger'.")
    biased = [layer for layer, one in audits.items() if one.verdicts["biased"].item()]
    tied = [layer for layer, one in audits.items() if one.associations["significant"].any()]
    costs = {layer: estimate_in(audits[layer].verdicts) for layer in biased or tied or audits}
    known = {layer: cost for layer, cost in costs.items() if isinstance(cost, Estimate)}
    first, several = next(iter(known or costs)), len(audits) + len(skipped) > 1
    layers = listed(f"'{layer}'" for layer in costs) if len(costs) <= LAYERS_SHOWN else f"{len(costs)} sets of labels"
    where_so = f", in {layers}" * several
    if biased:
        verdict = f"Yes{where_so}."
    elif tied:
        verdict = f"They give clues{where_so}, {'at no clear cost' if known else 'at a cost that is unknown'}."
    else:
        verdict = "There is no clear sign of it."
    sentences = [
        f"Of the texts about “{names[cell['topic']]}”, {share_of_topic(cell)} are labelled '{cell['class']}', against "
        f"{cell['corpus_share']:.0%} of all."
        for cell in strongest_ties(audits[first])[:1]
    ] or ["No topic clearly has more or less of any label than the others."]
    if isinstance(cost := costs[first], Unmeasured):
        sentences.append(f"What a new topic costs a classifier can't be measured. {cost.reason}")
    else:
        each = (f"{one} points" + f" on '{layer}'" * several for layer, one in list(known.items())[:LAYERS_SHOWN])
        sentences.append(f"Not knowing a topic costs a classifier {listed(each)}, out of 100.")
    return Answer(TOPICS, verdict, " ".join(sentences), audit.title_of(first))


def next_steps(
    study: ReaderTables | None,
    audits: Mapping[str, Audit],
    tables: CurationTables | None,
    unfit: Sequence[str],
    may_publish: bool,
) -> Iterator[str]:
    """`unfit` are the kinds of saved model that fell short on validation data."""
    if tables and (flagged := curation.flagged_count(tables)):
        yield (
            f"Look at the {counted(flagged, 'reader')} who seem{'s' * (flagged == 1)} to ignore the text. "
            "`emobias screen` lists them. Nobody was removed."
        )
    if tables and (need := curation.most_needed(tables)) and (need.gold or float("inf")) > need.present:
        yield (
            f"Get more readers for each text. A reliable result takes {curation.in_readers(need.gold)}, and a text has "
            f"{need.present:.1f} on average. `emobias gold` says which texts to send back first."
        )
    if study and is_positive(study.gain) and "readers" not in unfit:
        yield (
            f"Keep each reader's own {study.answer_word}s, and predict for them. `emobias ask` picks the texts to give "
            "a new reader, and `emobias predict` takes their answers."
        )
    if planned := [one for one in audits.values() if one.associations["significant"].any()]:
        yield "Test classifiers on topics that they never saw. `emobias split` makes such a split."
        if any(is_positive(collecting.gain_against_the_topic(one)) for one in planned):
            yield (
                f"Collect texts whose label is rare in their topic. “{collecting.TITLE}” has a plan, which beat random "
                "texts in a trial."
            )
    for kind in unfit:
        yield f"Don't use the saved model of {kind} yet. It hasn't shown that it beats a trivial guess."
    if may_publish:
        yield "Publish the corpus with its datasheet. `emobias publish` writes both."
