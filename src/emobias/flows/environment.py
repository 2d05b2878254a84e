"""What `emobias up` tells the flow runs that it serves."""

import os
from pathlib import Path

from emobias.pipeline.workspace import Workspace

WORKSPACE, MLFLOW_UI = "EMOBIAS_WORKSPACE", "EMOBIAS_MLFLOW_UI"


def current_workspace() -> Workspace:
    return Workspace.existing(Path(os.environ.get(WORKSPACE, ".")))
