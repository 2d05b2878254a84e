"""Two runs side by side, from their results in memory or on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from emobias.core.errors import EmobiasError
from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.frames import ESTIMATE_COLUMNS
from emobias.core.progress import note
from emobias.core.results import in_words
from emobias.readers.differences import Run, reader_differences
from emobias.reporting.blocks import number
from emobias.topics.differences import audit_differences

COLUMNS = dict.fromkeys(("study", "layer", "measure", "scenario"), pl.String) | dict.fromkeys(
    ("first", "second"), pl.Float64
)
TABLE = "predictions.parquet"


@dataclass(frozen=True)
class _Tested:
    readers: Run | None = None
    topics: pl.DataFrame | None = None


def compare(first: Any, second: Any) -> pl.DataFrame:
    """Paired differences with 95% intervals. `value` is the second run's score less the first's.

    Each run is a study, an audit, the result of `emobias.run`, or a folder: results/<corpus>, a workspace of one
    corpus, or a saved study or audit. Runs that were tested on different rows are refused.
    """
    a, b = _tested(first), _tested(second)
    studies, rows, refusals = {}, [], []
    if a.readers and b.readers:
        studies["readers"] = reader_differences(a.readers, b.readers)
    if a.topics is not None and b.topics is not None:
        studies["topics"] = audit_differences(a.topics, b.topics)
    for study, differences in studies.items():
        try:
            rows += [{"study": study, **row} for row in differences]
        except EmobiasError as refusal:
            refusals.append(str(refusal))
    if not rows:
        raise EmobiasError(" ".join(refusals) or "The two runs have no study in common, so they share no test rows.")
    for refused in refusals:
        note(f"Not compared. {refused}")
    return pl.DataFrame(rows, pl.Schema(COLUMNS | dict(ESTIMATE_COLUMNS))).fill_nan(None)


def in_lines(differences: pl.DataFrame) -> str:
    """For a terminal."""
    rows = [["", "measure", "scenario", "A", "B", "B − A"]]
    for row in differences.iter_rows(named=True):
        decimals, figure = (
            3 if row["measure"] in ("error", "log_loss") else 1,
            [row[end] for end in ("value", "low", "high")],
        )
        difference = Unmeasured(row["reason"], row["value"]) if row["reason"] else Estimate(*figure)
        scores = (number(row[side], decimals) for side in ("first", "second"))
        rows.append(
            [row["layer"] or row["study"], row["measure"], row["scenario"], *scores, in_words(difference, decimals)]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _tested(run: Any) -> _Tested:
    if hasattr(run, "questions"):
        return _checked(_Tested(readers=Run(run.questions, run.scores, run.predictions)), "The study")
    if hasattr(run, "verdicts"):
        return _checked(_Tested(topics=run.predictions if run.predictions.width else None), "The audit")
    if not isinstance(path := getattr(run, "report", run), str | Path):
        raise EmobiasError(f"Give a study, an audit or a run's folder to compare; this is a {type(run).__name__}.")
    folder = Path(path).parent if Path(path).is_file() else Path(path)
    if (folder / "params.yaml").exists():
        if len(corpora := sorted(one for one in folder.glob("results/*") if one.is_dir())) != 1:
            raise EmobiasError(
                f"{folder} has the results of {len(corpora)} corpora. Name one, as in {folder}/results/NAME."
            )
        folder = corpora[0]
    readers, topics = None, None
    for own in (one for one in (folder, folder / "readers", folder / "topics") if (one / TABLE).exists()):
        if (own / "verdicts.parquet").exists():
            topics = table if (table := pl.read_parquet(own / TABLE, glob=False)).width else None
        else:
            listed = (
                pl.read_parquet(file, glob=False) if (file := own / "questions.parquet").exists() else pl.DataFrame()
            )
            readers = Run(
                listed, pl.read_parquet(own / "scores.parquet", glob=False), pl.scan_parquet(own / TABLE, glob=False)
            )
    if not readers and topics is None:
        raise EmobiasError(f"{folder} holds no study's results. Give a folder such as emobias-out/results/NAME.")
    return _checked(_Tested(readers, topics), str(folder))


def _checked(run: _Tested, name: str) -> _Tested:
    if (run.readers and not run.readers.questions.width) or (
        run.topics is not None and "group_id" not in run.topics.columns
    ):
        raise EmobiasError(f"{name} is from an earlier release, whose tables can't be compared. Run it again.")
    return run
