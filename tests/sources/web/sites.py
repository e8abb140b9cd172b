"""A scripted site on loopback, for what a real server can't be made to do."""

import hashlib

from support.mock_http import Response

from quoth.config import load_settings
from quoth.search.build import refresh
from quoth.search.index import Index

HTML = {"content-type": "text/html"}


def page(title, *links, head="", body=""):
    menu = "".join(f'<a href="{link}">go</a>' for link in links)
    body = body or f"<p>All about {title}.</p>"
    return f"<html><head>{head}</head><body><nav>{menu}</nav><main><h1>{title}</h1>{body}</main></body></html>"


def sitemap(*addresses, kind="urlset"):
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


def redirect(to, status=301):
    return Response("", status, {"location": to})


class Site:
    """`files` holds, by path, a body that is served with an ETag, a Response, or a function of the request."""

    def __init__(self, server, index):
        self.url, self.requests, self.folder = server.url, server.requests, index
        self.files, self.otherwise, self.sent = {}, Response("", 404), []
        server.then = self._answer

    def _answer(self, request):
        found = self.files.get(request.path, self.otherwise)
        found = found(request) if callable(found) else found
        if isinstance(found, Response):
            return found
        body = found.encode() if isinstance(found, str) else found
        tag = f'"{hashlib.sha256(body).hexdigest()[:8]}"'
        if request.headers.get("if-none-match") == tag:
            return Response("", 304)
        self.sent.append(request.path)
        return Response(body, headers={"etag": tag, "content-type": "text/html" if b"<html" in body else "text/plain"})

    def index(self, path="/", **options):
        self.requests.clear()
        self.sent.clear()
        sources = [{"url": self.url + path, **options}]
        return refresh(load_settings(index=str(self.folder), vectors=False, sources=sources))

    @property
    def asked(self):
        return [request.path for request in self.requests]

    def texts(self):
        return {each.url.removeprefix(self.url): each.text for each in Index(self.folder).sections()}

    def pages(self):
        return sorted(self.texts())
