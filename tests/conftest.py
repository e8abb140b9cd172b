import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("QUOTH_")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """No test sees a quoth.toml of the developer's, or leaves files in the checkout."""
    monkeypatch.chdir(tmp_path)
