"""Builds that are killed, that fill the disk, and that race, each in a process of its own."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

import quoth

KILLED = """
import os, pathlib, signal, sys
from quoth.config import load_settings
from quoth.search.build import refresh, with_sources

def reach(stage, *_):
    if stage == sys.argv[3]:
        os.kill(os.getpid(), signal.SIGKILL)

def watch(event, arguments):
    if event == "os.rename":
        reach("renaming " + pathlib.Path(arguments[1]).name.partition("-")[0])
    elif event == "os.remove" and pathlib.Path(arguments[0]).suffix == ".npy":
        reach("sweeping")

sys.addaudithook(watch)
refresh(with_sources(load_settings(index=sys.argv[2]), [pathlib.Path(sys.argv[1])]), reach)
"""
PAUSED = """
import pathlib, sys
from quoth.config import load_settings
from quoth.search.build import refresh, with_sources

def pause(stage, done, total):
    if stage == "Reading" and done == total:
        print("read", flush=True)
        sys.stdin.read()

refresh(with_sources(load_settings(index=sys.argv[2], vectors=False), [pathlib.Path(sys.argv[1])]), pause)
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def best_page(folder):
    return quoth.Assistant.open(folder).ask("How do I rotate an API key?").retrieved[0].page


@pytest.fixture(scope="module")
def edited(docs, tmp_path_factory):
    site = shutil.copytree(docs, tmp_path_factory.mktemp("edited") / "docs")
    (site / "account/keys.md").rename(site / "account/tokens.md")
    (site / "new.md").write_text("# New\n\n" + "More words here. " * 500)
    return site


@pytest.fixture(scope="module")
def rebuilt(edited, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rebuilt")
    quoth.build_index(edited, out=folder)
    return contents(folder)


@pytest.fixture
def out(lexical_index, tmp_path):
    return shutil.copytree(lexical_index, tmp_path / "index")


@pytest.mark.parametrize(
    "stage", ["Reading", "renaming sections", "Indexing", "Embedding", "renaming manifest.json", "sweeping"]
)
def test_a_killed_build_leaves_a_whole_index_and_the_next_one_tidies_up(edited, rebuilt, index, stage, tmp_path):
    out = shutil.copytree(index, tmp_path / "index")
    assert subprocess.run([sys.executable, "-c", KILLED, edited, out, stage], check=False).returncode == -signal.SIGKILL
    assert best_page(out) == ("account/tokens.md" if stage == "sweeping" else "account/keys.md")
    quoth.build_index(edited, out=out)
    assert contents(out) == rebuilt


def test_a_disk_that_takes_no_more_is_named_and_nothing_is_lost(edited, out):
    before = contents(out)
    limited = "import resource as r; from quoth.cli import main; r.setrlimit(r.RLIMIT_FSIZE, (4000, 4000)); main()"
    command = [sys.executable, "-c", limited, "index", edited, "--out", out, "--no-vectors"]
    no_bytecode = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would leave it cut short.
    done = subprocess.run(command, check=False, capture_output=True, text=True, env=no_bytecode)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Can't write the index" in done.stderr
    assert contents(out) == before


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("files", [0, 9, 17])
def test_a_disk_that_fills_at_any_file_gets_its_space_back(edited, out, files, is_first, monkeypatch):
    out, before = (out / "first", {".lock": b""}) if is_first else (out, contents(out))
    written = count()

    def fsync(_):
        if next(written) >= files:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(quoth.QuothError, match="No space left"):
        quoth.build_index(edited, out=out, vectors=False)
    assert contents(out) == before


def test_of_two_racing_builds_the_later_one_has_the_last_word(docs, edited, out, tmp_path):
    def start(source, **streams):
        return subprocess.Popen([sys.executable, "-c", PAUSED, source, out], text=True, **streams)

    with start(docs / "guides", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as earlier:
        assert earlier.stdout.readline() == "read\n"
        with start(edited, stdin=subprocess.DEVNULL) as later, earlier.stdin:
            with pytest.raises(subprocess.TimeoutExpired):
                later.wait(2)
            assert best_page(out) == "account/keys.md"
    assert (earlier.returncode, later.returncode) == (0, 0)
    quoth.build_index(edited, out=tmp_path / "alone", vectors=False)
    assert contents(out) == contents(tmp_path / "alone")


def test_bad_input_makes_no_folder(tmp_path):
    with pytest.raises(quoth.QuothError, match="does not exist"):
        quoth.build_index("missing", out="index", vectors=False)
    assert not (tmp_path / "index").exists()
