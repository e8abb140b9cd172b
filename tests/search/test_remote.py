import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import quoth
from quoth.search.location import current_version, open_index


@pytest.fixture
def host(lexical_index, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder, fetched = shutil.copytree(lexical_index, tmp_path / "www/docs-index"), []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            fetched.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/docs-index"
        yield SimpleNamespace(url=url, folder=folder, fetched=fetched, server=server)
        server.shutdown()


def test_an_index_at_an_address_answers_and_is_fetched_once(host):
    assert quoth.Assistant.open(host.url).ask("rotate an API key").retrieved[0].page == "account/keys.md"
    host.fetched.clear()
    assert open_index(host.url).version == current_version(host.url) == current_version(str(host.folder))
    assert set(host.fetched) == {"/docs-index/manifest.json"}


def test_the_copy_follows_the_manifest(host, docs):
    before = open_index(host.url)
    quoth.build_index(docs / "guides", out=host.folder, vectors=False)
    assert current_version(host.url) != before.version
    assert len(open_index(host.url).pages) == 4


@pytest.mark.parametrize(("change", "cause"), [(bytes.upper, "has changed"), (lambda b: b * 2, "larger than")])
def test_a_changed_file_is_refused(host, change, cause):
    path = next(host.folder.glob("sections-*"))
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(quoth.QuothError, match=cause):
        open_index(host.url)


def test_a_half_published_index_or_a_host_that_is_down_leaves_the_last_copy(host, docs, caplog):
    before = open_index(host.url).version
    quoth.build_index(docs / "guides", out=host.folder, vectors=False)
    next(host.folder.glob("postings-*")).unlink()
    assert open_index(host.url).version == before
    host.server.shutdown()
    host.server.server_close()
    assert open_index(host.url).version == before
    assert "answered 404" in caplog.text
    assert "Can't fetch" in caplog.text


def test_errors_hold_no_password_or_signature(host):
    with pytest.raises(quoth.QuothError, match="404") as failure:
        open_index(host.url.replace("//", "//ann:hush@") + "-gone?signature=hush")
    assert "hush" not in str(failure.value)
