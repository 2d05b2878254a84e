"""What `emobias up` tells the flow runs that it serves."""

import os
from pathlib import Path

from emobias.pipeline.workspace import Workspace

WORKSPACE, MLFLOW_UI = "EMOBIAS_WORKSPACE", "EMOBIAS_MLFLOW_UI"
# The end of a link, without which MLflow's UI opens on its pages for generative models.
MODEL_PAGES = "?workflowType=machine_learning"


def current_workspace() -> Workspace:
    return Workspace.existing(Path(os.environ.get(WORKSPACE, ".")))
