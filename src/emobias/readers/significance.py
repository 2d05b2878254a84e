"""The paper's tests between scenarios, encoders or languages (end of section 5)."""

import warnings
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl
from scipy import stats

from emobias.core.frames import from_rows

SIGNIFICANCE = 0.05


def pairwise_tests(fold_scores: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """A t-test where Shapiro–Wilk finds both samples normal, or else Mann–Whitney U; with Bonferroni's correction.

    Scores are repeats × folds. The paper has one split, and more splits of the same ratings are no more evidence.
    """
    samples = {name: scores[0, np.isfinite(scores[0])] for name, scores in fold_scores.items()}
    samples = {name: scores for name, scores in samples.items() if len(scores) >= 3}
    pairs, rows = list(combinations(samples, 2)), []
    with warnings.catch_warnings(action="ignore"):  # Scipy warns of samples whose values are all alike.
        normal = {
            name: np.ptp(scores) > 0 and stats.shapiro(scores).pvalue >= SIGNIFICANCE
            for name, scores in samples.items()
        }
        for first, second in pairs:
            test, run = (
                ("t-test", stats.ttest_ind)
                if normal[first] and normal[second]
                else ("Mann-Whitney U", stats.mannwhitneyu)
            )
            p = min(1.0, len(pairs) * float(np.nan_to_num(run(samples[first], samples[second]).pvalue, nan=1)))
            rows.append({"first": first, "second": second, "test": test, "p": p, "significant": p < SIGNIFICANCE})
    return from_rows(rows)
