"""Many questions at once: a JSON line or a CSV row in, a JSON line out."""

import asyncio
import json
import sys
from pathlib import Path

from quoth.assistant import Assistant
from quoth.core.errors import QuothError, UsageError
from quoth.core.inputs import parse_questions, read_utf8
from quoth.core.request import AskRequest, parse_request


def read_batch(name: str) -> list[AskRequest]:
    """Reads a file, or standard input for `-`. All lines are checked first, so a bad file costs no model call."""
    label, read = ("standard input", sys.stdin.buffer.read) if name == "-" else (name, Path(name).read_bytes)
    asks, faults = parse_questions(read_utf8(read, label), _request)
    if faults:
        advice = (
            'Write one JSON object a line, such as {"question": "How do I start?"}, or a CSV with a column "question".'
        )
        raise QuothError(f"Line {min(faults)} of {label} is wrong: {faults[min(faults)]}. {advice}")
    return asks


def _request(fields: object, _line: int) -> AskRequest:
    if not (ask := parse_request(fields)).question.strip():
        raise UsageError("the question is empty")
    return ask


def answer_batch(assistant: Assistant, asks: list[AskRequest]) -> None:
    async def run() -> None:
        for ask in asks:
            print(json.dumps((await assistant.respond(ask)).to_dict()), flush=True)

    asyncio.run(run())
