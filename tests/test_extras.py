import sys
import tomllib
from importlib.metadata import PathDistribution

import pytest

from quoth.core.extras import LIBRARIES, how_to_add

BOTH = "'aiohttp>=3.14' 'slack-bolt>=1.31'"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"INSTALLER": "pip\n"}, f"`pip install {BOTH}`"),
        ({}, f"`pip install {BOTH}`"),
        ({"INSTALLER": "uv"}, f"`uv pip install {BOTH}`"),
        ({"INSTALLER": "uv"}, "`--with 'aiohttp>=3.14' --with 'slack-bolt>=1.31'`"),
        ({"INSTALLER": "uv", "pipx_metadata.json": "{}"}, f"`pipx inject quoth {BOTH}`"),
    ],
)
def test_an_extra_is_named_by_its_libraries_for_the_tool_that_installed_quoth(files, command, tmp_path, monkeypatch):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr("importlib.metadata.distribution", lambda _: PathDistribution(tmp_path))
    assert command in how_to_add("slack")


def test_the_libraries_are_those_of_the_package(pytestconfig):
    extras = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    del extras["dev"]
    assert extras == LIBRARIES
