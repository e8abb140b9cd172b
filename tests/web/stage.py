"""A docs site with the widget on it, and a backend whose answers a test writes."""

import json
import mimetypes
from collections import deque
from dataclasses import replace
from urllib.parse import urlsplit

from playwright.sync_api import expect
from support.mock_http import HANG, MockServer, Response, json_response, sse
from support.waiting import until

from quoth.core.answer import Answer, Citation, Outcome
from quoth.markup.html import to_html
from quoth.web import bundle

SCRIPT = '<script src="/ask/quoth.js" defer></script>'
ON_SCREEN = """element => {
    const [{left, top, right, bottom}, view] = [element.getBoundingClientRect(), visualViewport];
    const [x, y] = [view.offsetLeft, view.offsetTop];
    return Math.min(left - x, top - y, x + view.width - right, y + view.height - bottom) > -1;
}"""


def html(body="", script=SCRIPT, head=""):
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Docs</title>
        <meta name="viewport" content="width=device-width, initial-scale=1">{head}{script}</head>
        <body><main><h1>Backups</h1><p id="text">A backup is taken every night.</p>{body}</main></body></html>"""


def answer(outcome="written", text="Like so.", **fields):
    fields.setdefault("html", to_html(text))
    return Answer(Outcome(outcome), text, **fields).to_dict() | {"id": "turn-1"}


def source(quote="A backup is taken every night.", url="guides/backups/#restore", heading="Restore"):
    return Citation("guides/backups.md", url, "Backups", heading, quote, to_html(quote))


def quoted(quote="A backup is taken every night.", url="guides/backups/#restore", **fields):
    excerpt = "\n".join(f"> {line}" for line in quote.split("\n"))
    text = f"From [Backups › Restore]({url}):\n\n{excerpt}\n\nNot what you needed? Ask again in other words."
    return answer("quoted", text, sources=[source(quote, url)], **fields)


def pointed(**fields):
    """The best passage with a mark, and an excerpt that opens to more."""
    best = replace(source("Stop it. Then restore."), html="<p>Stop it. <mark>Then restore.</mark></p>")
    kept = source("The last 30 are kept.", "guides/backups/#retention", "Retention")
    sources = [best, replace(kept, context_html=to_html("The last 30 are kept.\n\nOlder ones are deleted."))]
    passages = "".join(f"\n\n[{each.heading}]({each.url})\n\n> {each.quote}" for each in sources)
    return answer("pointed", f"These are the closest passages:{passages}\n\nShall we go on?", sources=sources, **fields)


def event(name, data):
    return f"event: {name}\r\ndata: {json.dumps(data, ensure_ascii=False)}\r\n\r\n"


def slow():
    return sse(event("status", {"step": "retrieve", "text": "Searching"}), HANG)


class Stage(MockServer):
    """The widget and its API are under /ask/. Every other path is `page`, sent with `headers`."""

    def __init__(self):
        super().__init__(then=self._respond)
        self.files = bundle()
        self.page, self.headers = html(), {}
        self.config = {"feedback": True, "prompts": {}}
        self.answers = deque()
        """Each is an answer or a `Response`."""
        self.feedback_status = 200

    def sent(self, route):
        return [request for request in self.requests if request.path == f"/ask/v1/{route}"]

    def _respond(self, request):
        path = urlsplit(request.path).path
        name = path.removeprefix("/ask/") or "index.html"
        if name == "v1/config":
            return self.config if isinstance(self.config, Response) else json_response(self.config)
        if name == "v1/feedback":
            return json_response({}, self.feedback_status)
        if name == "v1/ask":
            step = self.answers.popleft() if self.answers else answer()
            return step if isinstance(step, Response) else sse(event("done", step))
        if name in self.files:
            return Response(self.files[name], headers={"content-type": mimetypes.guess_type(name)[0], **self.headers})
        if name != path:
            return Response("", 404)
        return Response(self.page, headers={"content-type": "text/html", **self.headers})


class Reader:
    """Finds things as a person does, by role and name."""

    def __init__(self, page):
        self.page = page
        self.launcher = page.locator("#launcher")
        self.panel = page.locator("quoth-launcher").get_by_role("dialog")
        self.field = page.get_by_role("textbox", name="Your question")
        self.turns = page.locator(".turn")
        self.last = self.turns.last

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def open(self, url):
        self.page.goto(url)
        self.launcher.click()
        expect(self.panel).to_be_visible()
        return self

    def tap(self, target):
        """Playwright has no touch screen for Firefox."""
        (target.tap if self.page.context.browser.browser_type.name == "chromium" else target.click)()

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def is_on_screen(self, target):
        return target.evaluate(ON_SCREEN)

    def expect_beside(self, target):
        """Waits until the whole width of `target` is in view, with the panel open next to it."""

        def is_beside():
            left, right = sorted((each.bounding_box() for each in (target, self.panel)), key=lambda box: box["x"])
            return left["x"] + left["width"] <= right["x"]

        expect(target).to_be_in_viewport()
        expect(self.panel).to_be_visible()
        until(is_beside)
        expect(target).to_be_in_viewport()

    def send(self, question):
        self.field.fill(question)
        self.field.press("Enter")

    def ask(self, question="How do backups work?"):
        """The turn, once it has ended."""
        turn = self.turns.nth(self.turns.count())
        self.send(question)
        expect(turn.locator(":scope:not(:has(.progress)) > :is(.answer, .failed)").first).to_be_visible()
        return turn
