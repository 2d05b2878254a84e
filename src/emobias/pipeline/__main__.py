"""`python -m emobias.pipeline STAGE [NAME]` runs one stage, for DVC. Without arguments, it sets up a checkout."""

import os
import sys
from pathlib import Path

from emobias.core.errors import shown_plainly
from emobias.core.processes import collect_seldom
from emobias.pipeline.execution import Order, run_stage
from emobias.pipeline.workspace import Workspace

if __name__ == "__main__":
    collect_seldom()
    with shown_plainly():
        if sys.argv[1:]:
            # DVC sets these two.
            experiment_of = os.environ["DVC_ROOT"] if "DVC_EXP_BASELINE_REV" in os.environ else None
            run_stage(Order(sys.argv[1], "".join(sys.argv[2:]), ".", experiment_of))
        else:
            Workspace(Path.cwd()).set_up_checkout()
