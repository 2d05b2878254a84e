"""Batch scoring with the champion."""

from pathlib import Path

from prefect import flow
from prefect.artifacts import create_table_artifact
from prefect.runtime import flow_run

from emobias.core.progress import note, notes_to, warn
from emobias.core.writing import replacing
from emobias.files.requests import Request
from emobias.flows.environment import current_workspace
from emobias.flows.showing import log, run_name
from emobias.flows.stages import retried_task
from emobias.registry.predictor import load

SAMPLE_ROWS = 10


@flow(name="batch-scoring", flow_run_name=run_name)
def batch_scoring(
    model: str, file: str, history: str | None = None, distribution: bool = False, texts_file: str | None = None
) -> str:
    """Predicts each row of a file with a model's champion, and writes a CSV file to the workspace's folder `scored`.

    Args:
        model: A registered model's name, such as demo-readers or demo-labels.
        file: The texts, under the training file's column names. A relative path starts in the workspace.
        history: A file of readers' earlier answers. Without one, each reader gets the prediction for a new reader.
        distribution: Add the probability of each point of a rating's scale.
        texts_file: A file of the texts, where the other files have only their ids.
    """
    root = current_workspace().root
    output = root / "scored" / f"{Path(file).stem}-{flow_run.id}.csv"
    earlier, texts = (root / name if name else None for name in (history, texts_file))
    with notes_to(log):
        score(root, f"models:/{model}@champion", root / file, earlier, texts, distribution, output)
    return str(output)


@retried_task
def score(
    root: Path, uri: str, file: Path, history: Path | None, texts: Path | None, distribution: bool, output: Path
) -> None:
    predictor = load(uri, root)
    requests = predictor.requests(file, history, texts)
    _show_reading(dict(zip(("rows to predict", "history"), requests, strict=False)))
    table = predictor.predict_requests(requests, distribution)
    with replacing(output, derived_from=filter(None, [file, history, texts])) as partial:
        table.write_csv(partial)
    note(f"Wrote {len(table):,} rows to {output}.")
    create_table_artifact([{"model": uri, "rows": len(table), "file": str(output)}], description="Scored rows")
    # Prefect's pages are open to every user of the machine, so they get neither texts nor readers.
    sample = table[:SAMPLE_ROWS, requests[0].table.width :].with_row_index("row", 1)
    create_table_artifact(sample.to_dicts(), description="The first predictions")


def _show_reading(requests: dict[str, Request]) -> None:
    read = []
    for use, request in requests.items():
        for reason, count in request.dropped.items():
            warn(f"Dropped {count:,} of the {use}: {reason}.")
        read.append(
            {
                "use": use,
                "file": request.name,
                "rows": len(request.rows.texts),
                "different texts": len(set(request.rows.texts)),
                "readers": len(set(filter(None, request.rows.readers))),
                "dropped": "; ".join(f"{count:,}: {reason}" for reason, count in request.dropped.items()) or "none",
            }
        )
    create_table_artifact(read, description="What was read")
