import pytest
from export.engine import Exported
from support.browser import chromium, page, tabs  # noqa: F401

from quoth.config import Settings


@pytest.fixture(scope="session")
def exported(lexical_index, tmp_path_factory):
    return Exported(lexical_index, Settings(), tmp_path_factory.mktemp("exported"))
