"""The methods of one run, as a paragraph to paste into a paper."""

from collections.abc import Iterator, Sequence

from emobias.curation.careless import FLAGGED_FROM
from emobias.curation.study import CurationTables
from emobias.encoders.provenance import Provenance
from emobias.readers.study import ReaderStudy
from emobias.reporting.blocks import counted, listed, spoken
from emobias.reporting.curation import flagged_count
from emobias.reporting.method import merged_in_words
from emobias.settings import departures
from emobias.topics.audit import Audit
from emobias.topics.study import TopicAudit
from emobias.topics.topics import Topics

# By the words that cite them.
REFERENCES = {
    "Grootendorst, 2022": "Grootendorst, M. (2022). BERTopic: Neural topic modeling with a class-based TF-IDF "
    "procedure. arXiv:2203.05794.",
    "Krippendorff, 2013": "Krippendorff, K. (2013). Content Analysis: An Introduction to Its Methodology. SAGE.",
    "Miłkowski et al. (2021)": "Miłkowski, P., Gruza, M., Kanclerz, K., Kazienko, P., Grimling, D., and Kocoń, J. "
    "(2021). Personal Bias in Prediction of Emotions Elicited by Textual Opinions. Proceedings of the ACL-IJCNLP 2021 "
    "Student Research Workshop, 248–259.",
    "Wegge and Klinger (2024)": "Wegge, M., and Klinger, R. (2024). Topic Bias in Emotion Classification. Proceedings "
    "of the Ninth Workshop on Noisy and User-generated Text (W-NUT 2024).",
}


def methods_paragraph(
    made: Sequence[Provenance],
    topics: Topics,
    study: ReaderStudy | None,
    audit: TopicAudit | None,
    curation: CurationTables | None,
) -> str:
    """The paragraph, and then each reference, with blank lines between them."""
    sentences = [
        *_data(made[0]),
        *(_curation(curation) if curation and curation.agreement.width else ()),
        *(_readers(study) if study else ()),
        *(_topics(topics, made[-1]) if topics.names else ()),
        *(_audit(audit) if audit and audit.by_layer else ()),
        *_software(made),
    ]
    paragraph = " ".join(" ".join(sentences).split())
    return "\n\n".join([paragraph, *(entry for cited, entry in REFERENCES.items() if cited in paragraph)]) + "\n"


def _data(made: Provenance) -> Iterator[str]:
    origin, counts = made.origin, listed(f"{count:,} {what}" for what, count in made.counts.items() if count)
    source = f" ({origin.citation})" * bool(origin.citation)
    yield f"We analysed the {'simulated ' * origin.simulated}corpus {made.corpus}{source}, with {counts}."
    if dropped := [f"{count:,} ({reason})" for reason, count in origin.dropped.items() if count]:
        yield f"We left out {listed(dropped)}."
    yield from merged_in_words(origin).values()


def _curation(tables: CurationTables) -> Iterator[str]:
    yield "Agreement is Krippendorff's alpha (Krippendorff, 2013)."
    if len(tables.flags):
        yield (
            f"We screened readers for answers that ignore the text, and flagged {flagged_count(tables):,} at a "
            f"posterior probability of at least {FLAGGED_FROM}. Flagged readers were kept."
        )


def _readers(study: ReaderStudy) -> Iterator[str]:
    word, split = study.answer_word, study.split
    yield (
        f"Following Miłkowski et al. (2021), we predicted each reader's {word}s from the text and from their {word}s "
        "of other texts, with a ridge regression for a text's consensus and a Gaussian profile of each reader's "
        "offsets and slopes."
    )
    if "TXT" in study.scores["scenario"]:
        yield (
            "We compared it with that paper's networks, with and without Personal Emotional Bias, and with simple "
            "baselines."
        )
    else:
        yield "We compared it with simple baselines, one of which uses that paper's Personal Emotional Bias."
    if split.tested:
        yield f"Scores are on the {split.tested} part of the corpus's own split."
    else:
        folds, repeats = (study.fold_scores[column].n_unique() for column in ("fold", "repeat"))
        yield (
            f"Scores are on held-out texts and readers, in {folds} folds of readers and {counted(repeats, 'split')} of "
            "the texts into past (15%), training (55%), validation (15%) and test "
            f"(15%){', with related texts kept together' * split.grouped}."
        )
    yield (
        "We report R² with 95% intervals from a Bayesian bootstrap over "
        f"{'texts' if split.known_readers else 'readers and texts'}, and call a paired difference clear if its "
        "interval excludes 0."
    )


def _topics(topics: Topics, made: Provenance) -> Iterator[str]:
    if topics.nearest is None:
        yield f"The {len(topics.names)} topics came with the corpus."
    else:
        by = (
            "k-means over sentence vectors"
            if made.settings.get("topics.method") == "kmeans"
            else "BERTopic (Grootendorst, 2022)"
        )
        removed = "" if made.settings.get("topics.feeling_words", True) else ", after removing words for feelings"
        yield f"We found {len(topics.names)} topics with {by}{removed}."


def _audit(audit: TopicAudit) -> Iterator[str]:
    layers = audit.by_layer
    yield (
        "Following Wegge and Klinger (2024), we measured the association of topics with labels by normalised "
        "pointwise mutual information, with a permutation test at a false-discovery rate of 5%, and scored a "
        f"classifier by micro-F1 with each topic in turn left out of training. The classifier was {audit.classifier}."
    )
    for pooled in dict.fromkeys(one.is_pooled for one in layers.values()):
        names = listed(f"'{layer}'" for layer, one in layers.items() if one.is_pooled == pooled)
        yield (
            f"For {names}, scores "
            f"{'pool all texts over repeated draws' if pooled else 'are means over topics, as in that paper'}."
        )
    yield (
        "We report a topic bias where some topic is associated with a label, and the classifier scores lower than a "
        "control that lost as many texts with the same labels, by a difference whose 95% bootstrap interval excludes 0."
    )
    if tried := [*dict.fromkeys(name for one in layers.values() for name in _mitigations(one))]:
        yield f"We tried {listed(tried)} as mitigations, choosing on some texts and reporting on others."


def _mitigations(audit: Audit) -> list[str]:
    return [spoken(row["method"]) for row in audit.differences.to_dicts()]


def _software(made: Sequence[Provenance]) -> Iterator[str]:
    uses: dict[str, list[str]] = {}
    for one in (encoding for own in made for encoding in own.encodings):
        model = one.spec.model.rpartition("/")[2] + f" at revision {one.spec.revision!s:.8}" * bool(one.spec.revision)
        uses.setdefault(model, []).append(one.use.partition(",")[0])
    if uses:
        yield (
            "Texts were encoded with "
            f"{listed(f'{model} ({listed(dict.fromkeys(own))})' for model, own in uses.items())}."
        )
    efforts = listed(dict.fromkeys(f"at {one.effort} effort with seed {one.seed}" for one in made))
    changed = [
        *dict.fromkeys(
            said for one in made for said in departures(one.settings, one.effort) if not said.startswith("report.")
        )
    ]
    if versions := dict(made[0].versions):  # A result of an earlier release has no record of these or of its settings.
        emobias, libraries = versions.pop("emobias"), listed(f"{name} {number}" for name, number in versions.items())
        others = f"default settings{f' but for {listed(changed)}' if changed else ''}"
        yield f"We used emobias {emobias} {efforts} and {others}, on {libraries}."
    else:
        yield f"We used emobias {efforts}."
