import os
from pathlib import Path

import pytest
from hypothesis import settings

import emobias  # noqa: F401  (turns telemetry off before any test imports a library)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    if not os.environ.get("EMOBIAS_MIRROR"):
        pytest.skip("needs the real corpora: set EMOBIAS_MIRROR")
    return Path(os.environ["EMOBIAS_MIRROR"]).absolute()
