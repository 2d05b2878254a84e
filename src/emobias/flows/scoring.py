"""Batch scoring with the champion."""

from pathlib import Path

from prefect import flow, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.runtime import flow_run

from emobias.core.writing import replacing
from emobias.flows.environment import current_workspace
from emobias.flows.stages import retried_task
from emobias.registry.predictor import load


@flow(name="batch-scoring")
def batch_scoring(
    model: str, file: str, history: str | None = None, distribution: bool = False, texts_file: str | None = None
) -> str:
    """Writes the champion's predictions for a file to the workspace's folder `scored`.

    Args:
        model: A registered model, such as demo-readers.
        file: The texts. A relative path starts in the workspace.
        history: Readers' earlier ratings.
        distribution: Add the probability of each point of the scale.
        texts_file: The texts, where the files have only their ids.
    """
    root = current_workspace().root
    output = root / "scored" / f"{Path(file).stem}-{flow_run.id}.csv"
    earlier, texts = (root / name if name else None for name in (history, texts_file))
    rows = score(root, f"models:/{model}@champion", root / file, earlier, texts, distribution, output)
    get_run_logger().info(f"Wrote {rows:,} rows to {output}.")
    create_table_artifact([{"model": model, "rows": rows, "file": str(output)}], description="Scored rows")
    return str(output)


@retried_task
def score(
    root: Path, uri: str, file: Path, history: Path | None, texts: Path | None, distribution: bool, output: Path
) -> int:
    table = load(uri, root).predict(file, history, distribution, texts)
    with replacing(output, derived_from=filter(None, [file, history, texts])) as partial:
        table.write_csv(partial)
    return len(table)
