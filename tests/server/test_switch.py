"""A running server whose index is copied over."""

import gc
import shutil
import tempfile

import pytest
from server.calls import ask
from support.files import held_files, needs_proc
from support.waiting import until

import quoth
from quoth.core import snapshot


@needs_proc
@pytest.mark.parametrize("in_memory", [0, 1 << 20])
def test_a_switch_leaves_no_file_of_the_earlier_index_open(start, docs, tmp_path, monkeypatch, in_memory):
    own, served, new, copies = shutil.copytree(docs, tmp_path / "docs"), *(tmp_path / name for name in "abc")
    copies.mkdir()
    quoth.build_index(own, out=served, vectors=False)
    page = own / "account/keys.md"
    page.write_text(page.read_text().replace("24 hours", "48 hours"))
    quoth.build_index(own, out=new, vectors=False)
    monkeypatch.setattr(snapshot, "IN_MEMORY_BYTES", in_memory)
    monkeypatch.setattr(tempfile, "tempdir", str(copies))

    def held():
        return [path for path in held_files() if path.startswith((f"{served}/", f"{copies}/#", f"{copies}/quoth-"))]

    gc.disable()
    try:
        server = start(served, server={"watch": 0.05, "rate": 0})
        assert "24 hours" in ask(server.url).text
        before = held()
        assert bool(before) == (not in_memory)
        shutil.copytree(new, served, dirs_exist_ok=True)
        until(lambda: "48 hours" in ask(server.url).text)
        until(lambda: len(held()) == len(before) and not set(held()) & set(before))
    finally:
        gc.enable()
