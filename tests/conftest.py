import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of published data sets (nist/, esl/, tables/), which the repository omits."""
    folder = os.environ.get("DESCENTLAB_REFERENCE_DATA")
    if not folder:
        pytest.skip("DESCENTLAB_REFERENCE_DATA does not name a folder of reference data")
    return Path(folder)
