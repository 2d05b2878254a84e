"""Which texts the reader model calls unfamiliar, and how wide its intervals are where it knows less."""

from collections import defaultdict
from dataclasses import replace
from itertools import permutations

import numpy as np

from benchmarks.common import corpus, write_table
from benchmarks.designs import design_study
from benchmarks.papers.foreign import foreign_lines
from emobias.encoders.defaults import emotion_spec
from emobias.encoders.encoder import CachedEncoder
from emobias.encoders.spec import View
from emobias.inference.profile.basis import TextFeatures
from emobias.inference.profile.texts import Texts
from emobias.readers.profile.bases import fit_bases
from emobias.readers.profile.evaluation import Evaluation, FittedFold
from emobias.readers.splits import DEV, TEST
from emobias.settings import ReaderSettings
from emobias.text_model.basis import Encoded
from emobias.text_model.vectors import other_views

PAGE = "results.md"
CORPORA = ("cawi2-sample", "climate-brain", "emobank-pilot", "popquorn")
SHARED_DIMENSIONS = ("valence", "arousal")
WIDTHS = ("history", "no history", "known text", "that text, unknown", "foreign, history", "foreign, no history")


class Study:
    def __init__(self, name, part):
        self.corpus, self.part, self.encoder = corpus(name), part, CachedEncoder.on_disk()
        self.spec, self.design = emotion_spec(self.corpus.schema), design_study(self.corpus)
        self.encoded = self.encode(self.corpus.texts_in())
        self.foreign = {kind: self.encode(lines) for kind, lines in foreign_lines(part).items()}
        self.bases = fit_bases(self.encoded, self.design)
        self.fits = [
            (fold, FittedFold(Evaluation(self.design, fold, *self.read(fold, self.encoded))).fit)
            for fold in self.design.folds()
        ]

    def encode(self, texts):
        views = View(self.spec), *other_views(self.corpus, self.spec, ReaderSettings())
        return Encoded((texts,), [(view, self.encoder(view.spec, texts)) for view in views])

    def read(self, fold, encoded):
        """Any texts' features in a fold's basis, and its test of familiarity."""
        own, vectors = self.bases[fold.repeat], [one for _, one in encoded.vectors]
        features = *own.basis(np.hstack(vectors), encoded.parts), own.familiarity.unfamiliar(vectors[0])
        return TextFeatures(*features), own.familiarity

    def held_out_texts(self, repeat):
        return self.design.splits[repeat].text_parts == {"dev": DEV, "test": TEST}[self.part]


def described(population, features):
    return population.describe(features, np.full(len(features.dense), -1))


def intervals(population, readers, texts, told, told_texts):
    present, readers = np.unique(readers, return_inverse=True)
    told = told[np.isin(told.readers, present)]
    who = np.searchsorted(present, told.readers)
    histories = population.histories(who, told_texts[told.texts], told.values, len(present))
    return np.stack(population.forecast(histories, readers, texts).interval)


def within(study):
    """Shares of texts that are flagged, and mean widths as shares of the scale."""
    ratings, flagged, widths = study.design.ratings, defaultdict(list), defaultdict(list)
    for fold, fit in study.fits:
        population, past = fit.population, ratings[fold.past]
        texts = population.describe(study.bases[fold.repeat].features, fit.known[study.design.originals])
        flagged["held out"].append(texts.unfamiliar[study.held_out_texts(fold.repeat)])
        kinds = {kind: described(population, study.read(fold, lines)[0]) for kind, lines in study.foreign.items()}
        for kind, lines in kinds.items():
            flagged[kind].append(lines.unfamiliar)
        asked = ratings[getattr(fold, study.part)]
        foreign = Texts.joined(list(kinds.values()))
        foreign = foreign[np.random.default_rng(0).integers(len(foreign.unfamiliar), size=len(asked))]
        stored = ratings[np.isin(ratings.readers, asked.readers) & ~fold.past & (fit.known[ratings.texts] >= 0)]
        cases = (
            (asked, texts[asked.texts], past),
            (asked, texts[asked.texts], past[:0]),
            (stored, texts[stored.texts], past),
            (stored, fit.consensus.unseen[stored.texts], past),
            (asked, foreign, past),
            (asked, foreign, past[:0]),
        )
        for name, (rows, about, told) in zip(WIDTHS, cases, strict=True):
            low, high = intervals(population, rows.readers, about, told, texts)
            widths[name].append((high - low) / study.design.spans)
    return [[100 * float(np.concatenate(found).mean()) for found in one.values()] for one in (flagged, widths)]


def across(ours, theirs):
    """The share flagged, and coverage without and with the flag, of another corpus's ratings moved to our scales."""
    flagged, covered = [], [[], []]
    places = [
        [[dimension.name.lower() for dimension in one.design.dimensions].index(name) for name in SHARED_DIMENSIONS]
        for one in (ours, theirs)
    ]
    for fold, fit in ours.fits:
        rows = theirs.design.ratings[theirs.held_out_texts(fold.repeat)[theirs.design.ratings.texts]]
        shares = ((rows.values - theirs.design.lows) / theirs.design.spans)[:, places[1]]
        moved = np.round(shares * ours.design.spans[places[0]] + ours.design.lows[places[0]])
        population, as_served = fit.population, described(fit.population, ours.read(fold, theirs.encoded)[0])
        for found, texts in zip(
            covered, (replace(as_served, unfamiliar=as_served.unfamiliar & False), as_served), strict=True
        ):
            ends = intervals(population, 0 * rows.readers, texts[rows.texts], ours.design.ratings[:0], texts)
            low, high = ends[..., places[0]]
            found.append(((low <= moved) & (moved <= high))[~np.isnan(moved)])
        flagged.append(texts.unfamiliar[np.unique(rows.texts)])
    return [100 * float(np.concatenate(found).mean()) for found in (flagged, *covered)]


def run(part="test"):
    studies = {name: Study(name, part) for name in CORPORA}
    found = {name: within(study) for name, study in studies.items()}
    kinds = ["held-out texts", *studies[CORPORA[0]].foreign]
    write_table(PAGE, "unfamiliar", ["corpus", *kinds], [[name, *one[0]] for name, one in found.items()])
    write_table(PAGE, "widths", ["corpus", *WIDTHS], [[name, *one[1]] for name, one in found.items()])
    rows = [[ours, theirs, *across(studies[ours], studies[theirs])] for ours, theirs in permutations(CORPORA[:3], 2)]
    write_table(PAGE, "other-corpus", ["model", "texts", "flagged", "coverage, flag ignored", "coverage"], rows)
