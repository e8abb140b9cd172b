"""A chat model that says what a test tells it to.

    model = Scripted(calls("search", query="keys"), "Rotate it monthly. [1]")
    chat = model.chat()              # under the real limits, as `connect` would give it
    ...
    assert "rotate" in model.prompts[1]

A step is a string (the text), a dict (its JSON as the text), a `Reply`, an exception to raise, `HANG`,
or a function, plain or async, from the `Request` to any of those.
"""

import asyncio
import inspect
import itertools
import json
import re
from collections import deque

import pytest

from quoth.config.model import ModelSettings
from quoth.models.chat import Chat, Reply, ToolCall

HANG = object()
DOCS_WORDS = (
    "Run `larder keys rotate` to replace a key. "
    "The old key keeps working for 24 hours, so that you can deploy the new one"
)
"""The test docs' own words on rotating a key, which pass with no judge. Add a citation and a full stop."""
_ids = itertools.count(1)


def call(name, /, **arguments):
    return ToolCall(f"call_{next(_ids)}", name, arguments)


def calls(name, /, **arguments):
    """A reply that calls one tool. For several: `Reply(tool_calls=[call(...), call(...)])`."""
    return Reply(tool_calls=(call(name, **arguments),))


def cut_off(text):
    return Reply(text, complete=False)


def claims_of(request):
    """The claims that a request puts to the judge, in order."""
    return re.findall(r"<claim \d+>\n(.*?)\n</claim>", request.messages[0].text, re.DOTALL)


def backs(*spans, **fields):
    """A judge's step that backs every claim with these spans, or else with the whole of the first passage."""

    def reply(request):
        first = re.search(r"<passage 1>\n(.*?)\n</passage>", request.messages[0].text, re.DOTALL)[1]
        ruling = {"spans": list(spans) or [first], "backed": True, "standalone": True} | fields
        return {"rulings": [{"claim": number, **ruling} for number, _ in enumerate(claims_of(request), 1)]}

    return reply


def refuses(problem="the passages say otherwise"):
    """A judge's step that backs no claim."""
    return backs(backed=False, problem=problem)


class Scripted:
    def __init__(self, *steps, then=None, judge=None):
        """`then` answers every request after the last step. Without it, such a request fails the test.

        `judge`, if given, answers every request to judge claims, which then takes no step.
        """
        self.judge = judge
        self.steps = deque(steps)
        self.then = then
        self.requests = []
        self.cancelled = 0

    def queue(self, *steps):
        self.steps.extend(steps)
        return self

    def chat(self, counter=None, **settings):
        return Chat([self], ModelSettings(**settings), counter)

    @property
    def prompts(self):
        """For each request, its system prompt, messages and tools as one string."""
        return [
            "\n".join([sent.system, *(m.text for m in sent.messages), *(repr(tool) for tool in sent.tools)])
            for sent in self.requests
        ]

    async def reply(self, request):
        self.requests.append(request)
        if self.judge is not None and request.schema and claims_of(request):
            self.steps.appendleft(self.judge)
        if not self.steps and self.then is None:
            # Not an `Exception`, which a turn would get over by doing without the model.
            pytest.fail(f"the script has no reply for request {len(self.requests)}")
        step = self.steps.popleft() if self.steps else self.then
        if callable(step):
            step = step(request)
            step = await step if inspect.isawaitable(step) else step
        if step is HANG:
            try:
                await asyncio.Event().wait()
            finally:
                self.cancelled += 1
        if isinstance(step, BaseException):
            raise step
        if isinstance(step, dict):
            step = json.dumps(step)
        return Reply(step, complete=bool(step.strip())) if isinstance(step, str) else step
