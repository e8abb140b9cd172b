"""An index's files are overwritten under its reader, or are refused to its builder as Windows refuses them."""

import errno
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path

import pytest
from support.files import held_files, needs_proc

import quoth
from quoth.core import snapshot
from quoth.search.index import Index

OVERWRITTEN = """
import pathlib, sys, quoth
from quoth.core import snapshot

snapshot.IN_MEMORY_BYTES = int(sys.argv[2])
assistant = quoth.Assistant.open(sys.argv[1])
for path in pathlib.Path(sys.argv[1]).iterdir():
    with path.open("r+b") as file:
        file.truncate() if sys.argv[3] == "truncated" else file.write(b"7" * path.stat().st_size)
print(assistant.ask("How do I rotate an API key?").retrieved[0].page, list(assistant.index.sections()))
"""


@pytest.fixture
def out(lexical_index, tmp_path):
    return shutil.copytree(lexical_index, tmp_path / "index")


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(snapshot, "IN_MEMORY_BYTES", 0)


@pytest.mark.parametrize("in_memory", [0, 1 << 20])
@pytest.mark.parametrize("how", ["truncated", "rewritten"])
def test_an_open_index_is_untouched_by_what_is_written_over_it(out, how, in_memory):
    sections = list(Index(out).sections())
    command = [sys.executable, "-c", OVERWRITTEN, out, str(in_memory), how]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"account/keys.md {sections}\n")


@needs_proc
def test_an_index_is_freed_as_soon_as_it_is_dropped(out, large):
    gc.disable()
    try:
        before, index = held_files(), Index(out)
        assert index.section(0) and index.lexicon.holders("key") and held_files() - before
        gone = weakref.ref(index)
        del index
        assert not gone() and not held_files() - before
    finally:
        gc.enable()


def test_a_large_index_opens_where_no_temporary_file_can_be_made(out, large, monkeypatch, caplog):
    sections = list(Index(out).sections())
    monkeypatch.setattr(tempfile, "tempdir", str(out / "missing"))
    assert list(Index(out).sections()) == sections
    assert "TMPDIR" in caplog.text


@pytest.fixture
def windows(monkeypatch):
    """Refuses to replace or delete a file that this process has open or mapped, or that is in the set it gives."""
    busy, refused = set(), []

    def guarded(call):
        def run(*paths, **options):
            for path in paths:
                if os.path.realpath(path) in held_files() or Path(path).name in busy:
                    refused.append(Path(path).name)
                    raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return call(*paths, **options)

        return run

    for name in ("replace", "rename", "unlink", "remove"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    return busy, refused


@needs_proc
@pytest.mark.parametrize("vectors", [False, True])
def test_a_second_build_touches_no_file_that_is_open(docs, tmp_path, windows, vectors, large):
    site, out = shutil.copytree(docs, tmp_path / "docs"), tmp_path / "built"
    quoth.build_index(site, out=out, vectors=vectors)
    served = Index(out)
    quoth.build_index(site, out=out, vectors=vectors)
    (site / "new.md").write_text("# New\n\nMore words here.")
    quoth.build_index(site, out=out, vectors=vectors)
    assert windows[1] == []
    assert len(Index(out).pages) == len(served.pages) + 1
    assert len(list(out.iterdir())) == len(served.manifest.files) + 2


@needs_proc
def test_files_that_another_program_is_reading_do_not_fail_a_build(docs, out, windows, monkeypatch):
    busy, refused = windows
    busy.update(path.name for path in out.iterdir() if path.name != ".lock")
    monkeypatch.setattr("quoth.search.storage.time.sleep", lambda _: busy.discard("manifest.json"))
    pages = quoth.build_index(docs / "guides", out=out, vectors=False).pages
    assert len(Index(out).pages) == pages and "manifest.json" in refused
    busy.clear()
    quoth.build_index(docs / "guides", out=out, vectors=False)
    assert len(list(out.iterdir())) == len(Index(out).manifest.files) + 2
