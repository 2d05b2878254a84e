"""Following a workspace that was moved or copied. MLflow stores absolute paths, and has no call to change them."""

import sqlite3
from contextlib import closing
from pathlib import Path

from emobias.core.errors import EmobiasError
from emobias.registry.tags import FINGERPRINT

ARTIFACTS = "mlruns"
PATHS = {
    "experiments": ("artifact_location",),
    "runs": ("artifact_uri",),
    "model_versions": ("source", "storage_location"),
}


def artifact_location(root: Path) -> str:
    return (root.resolve() / ARTIFACTS).as_uri()


def follow_move(database: Path) -> None:
    """In one transaction, so that a kill leaves all of the paths old or all of them new."""
    here = artifact_location(database.parent)
    ours = (
        "SELECT artifact_location FROM experiments JOIN runs USING (experiment_id) JOIN tags USING (run_uuid) "
        "WHERE tags.key = :tag AND artifact_location GLOB :pattern "
        "UNION SELECT artifact_location FROM experiments "
        "WHERE name LIKE 'emobias-%' AND artifact_location GLOB :pattern"
    )
    try:
        with closing(sqlite3.connect(database, timeout=600)) as connection, connection:
            found = connection.execute(ours, {"tag": FINGERPRINT, "pattern": f"file:*/{ARTIFACTS}"}).fetchall()
            for before in {row[0] for row in found} - {here}:
                for table, column in ((table, column) for table, columns in PATHS.items() for column in columns):
                    connection.execute(
                        f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1) "
                        f"WHERE instr({column} || '/', :before || '/') = 1",
                        {"here": here, "before": before},
                    )
    except sqlite3.Error as error:
        raise EmobiasError(f"Can't use the registry {database}: {error}. Make it writable, or restore it.") from error
