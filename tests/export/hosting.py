"""An export on real nginx, under a sub-path and a strict Content Security Policy."""

from contextlib import contextmanager

from support.nginx import nginx
from web.stage import Reader, html

from quoth.config import load_settings
from quoth.export.site import export_index
from quoth.search.location import open_index

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self' http://127.0.0.1:*; require-trusted-types-for 'script'"
)
PINS = [{"question": "How do I restore a backup?", "section": "guides/backups.md#restore-a-backup"}]
SURE = {"quote": 0, "decline": 0, "margin": 0}
UNSURE = {"quote": 1, "decline": 0, "margin": 0}


def publish(index, folder, **given):
    settings = load_settings(**{"pins": PINS} | given)
    export_index(open_index(str(index)), settings, folder / "quoth")
    (folder / "index.html").write_text(html(script='<script src="/v2/quoth/quoth.js" defer></script>'))
    return settings


@contextmanager
def hosting(folder, server="", http=""):
    """Yields the site's address. Every page of it is the same page."""
    policy = f'add_header Content-Security-Policy "{POLICY}";'
    pages = f"location /v2/ {{ root {folder}; default_type text/html; try_files /index.html =404; {policy} }}"
    with nginx(f"{pages} location /v2/quoth/ {{ alias {folder}/quoth/; }} {server}", http=http) as url:
        yield f"{url}/v2/"


def watched(page):
    """A reader, and the addresses that their page asks for."""
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    return Reader(page), fetched
