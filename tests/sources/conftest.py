from pathlib import Path
from textwrap import dedent

import pytest

from quoth.config.docs import SourceSettings
from quoth.sources import pool, read_docs


class Project:
    """Docs in a folder of their own."""

    def __init__(self, folder: Path):
        self.folder = folder

    def write(self, files):
        for name, content in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def read(self, under=".", previous=None, **options):
        return read_docs([SourceSettings(path=self.folder / under, **options)], previous or {})

    def sections(self, under=".", **options):
        corpus = self.read(under, **options)
        assert corpus.skipped == []
        return [section for page in corpus.pages for section in page.sections]

    def texts(self, under=".", **options):
        return {section.url: section.text for section in self.sections(under, **options)}

    def notices(self, under=".", **options):
        return "\n".join(self.read(under, **options).notices)


@pytest.fixture
def page_readers():
    """Here pages are read in child processes, as they are for users."""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its pages are read in this process, which is quicker, and which coverage sees."""
    monkeypatch.setattr(pool, "_python", lambda: "")
    return Project(tmp_path / "project")
