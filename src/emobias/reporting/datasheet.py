"""A corpus's datasheet (Gebru et al. 2021), with the header of a Hugging Face dataset card."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from ruamel.yaml import YAML

import emobias
from emobias.core.frames import estimate_in, where
from emobias.corpus.schema import UNDETERMINED
from emobias.corpus.tables import Corpus
from emobias.curation.labels import gold_labels
from emobias.curation.study import Curation
from emobias.encoders.defaults import base_language
from emobias.readers.groups import SMALLEST_GROUP, shown_groups
from emobias.reporting.blocks import READER_QUESTION, TOPIC_QUESTION, Table
from emobias.reporting.curation import QUESTION, WITHOUT, curation_section, flags_table, gold_table, needed_table
from emobias.reporting.markdown import as_markdown, plain
from emobias.reporting.method import counts_table, merged_in_words
from emobias.reporting.page import Report

SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")
Files = Mapping[str, Mapping[str, str]]
"""By configuration, the default first, and by split."""


def datasheet(corpus: Corpus, curation: Curation, report: Report | None, files: Files) -> str:
    environment = Environment(
        loader=PackageLoader("emobias.reporting", "."), trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"plain": plain, "table": as_markdown}
    environment.tests["without_flagged"] = lambda block: WITHOUT in getattr(block, "header", ())
    tables, sections = curation.tables, report.sections if report else ()
    has_readers = not tables.agreement.is_empty()
    return environment.get_template("datasheet.md").render(
        header=_header(corpus, files),
        title=curation.provenance.title,
        made=curation.provenance,
        version=emobias.__version__,
        files=files,
        counts=counts_table(curation.provenance),
        questions=_questions(corpus),
        merged=merged_in_words(corpus.origin).values(),
        readers=list(_readers(corpus)),
        flags=flags_table(tables) if len(tables.flags) else None,
        careless=next((one for one in sections if one.question == QUESTION), None)
        or curation_section(tables, None, None),
        has_text_model=tables.questions["text_model"].any(),
        agreement=_agreement(curation) if has_readers else None,
        gold=gold_table(tables),
        needed=needed_table(tables) if has_readers else None,
        findings={
            title: [finding for one in sections if one.question == question for finding in one.findings]
            for title, question in (
                ("Who read the text", READER_QUESTION),
                ("What the corpus is about", TOPIC_QUESTION),
            )
        },
    )


def _header(corpus: Corpus, files: Files) -> str:
    language, layers = base_language(corpus.schema.language), corpus.schema.layers
    card: dict[str, Any] = {
        "pretty_name": corpus.name + " (simulated)" * corpus.origin.simulated,
        "language": ["multilingual" if language == UNDETERMINED else language],
        "license": "unknown",
        "size_categories": [SIZES[int(np.clip(np.log10(len(corpus.texts)) - 2, 0, len(SIZES) - 1))]],
        "task_categories": ["text-classification"],
        "task_ids": sorted(
            {*["text-scoring"] * bool(corpus.schema.dimensions)}
            | {f"multi-{'label' if one.multi_label else 'class'}-classification" for one in layers}
        ),
        "tags": ["emobias", *["synthetic"] * corpus.origin.simulated],
        "configs": [
            {"config_name": name, "data_files": [{"split": split, "path": path} for split, path in files[name].items()]}
            | ({} if place else {"default": True})
            for place, name in enumerate(files)
        ],
    }
    # The Hub reads YAML 1.1, where Norwegian's code is false unless it is quoted.
    yaml, stream = YAML(), io.StringIO()
    yaml.version = 1, 1
    yaml.dump(card, stream)
    return stream.getvalue().partition("---\n")[2]


def _questions(corpus: Corpus) -> Table:
    rows = []
    for one in corpus.schema.dimensions:
        ratings = corpus.answers.filter(question=one.name)["value"].to_numpy()
        spread = f"mean {ratings.mean():.2f}, standard deviation {ratings.std():.2f}" if len(ratings) else "no ratings"
        rows.append([one.name, f"a rating from {one.low:g} to {one.high:g}", spread])
    for layer in corpus.schema.layers:
        labels = gold_labels(corpus, layer.name)["classes"].explode().drop_nulls().value_counts()
        counts = ", ".join(f"{name} {dict(labels.rows()).get(name, 0):,}" for name in layer.classes)
        rows.append(
            [
                layer.name,
                "any number of classes" if layer.multi_label else "one class",
                f"texts by gold without the text: {counts}",
            ]
        )
    return Table("The questions.", ["question", "answer", "distribution"], rows)


def _readers(corpus: Corpus) -> Iterator[Table]:
    pairs = corpus.answers.drop_nulls("reader_id").select("reader_id", "text_id").unique()
    if pairs.is_empty():
        return
    sides = {"texts a reader": "reader_id", "readers a text": "text_id"}
    rows = [
        [name, *map(int, np.quantile(pairs[ids].value_counts()["count"], [0, 0.5, 1], method="lower"))]
        for name, ids in sides.items()
    ]
    yield Table(f"The {len(corpus.readers):,} readers' work.", ["", "fewest", "median", "most"], rows)
    groups = [
        [*names, int(members.sum())]
        for names, members in shown_groups(corpus.demographics, np.ones(len(corpus.readers), bool))
    ]
    if groups:
        caption = (
            f"Who the readers are. A group of under {SMALLEST_GROUP} is hidden, and so is any that would give one away."
        )
        yield Table(caption, ["field", "group", "readers"], groups)


def _agreement(curation: Curation) -> Table:
    found = curation.tables.agreement
    columns = {"all readers": False} | ({"without the flagged": True} if found["without_flagged"].any() else {})
    rows = [
        [
            question,
            level,
            *(estimate_in(found, question=question, level=level, without_flagged=one) for one in columns.values()),
        ]
        for question, level in where(found, without_flagged=False).select("question", "level").rows()
    ]
    caption = (
        "Krippendorff's alpha, where 1 is unanimity and 0 is chance, with 95% intervals from a bootstrap over texts."
    )
    return Table(caption, ["question", "level", *columns], rows, decimals=2)
