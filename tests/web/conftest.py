import pytest
from support.browser import chromium, page, tabs  # noqa: F401
from web.stage import Reader, Stage


@pytest.fixture
def stage():
    with Stage() as started:
        yield started


@pytest.fixture
def reader(page):  # noqa: F811
    return Reader(page)
