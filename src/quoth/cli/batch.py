"""Many questions at once: a JSON line in, a JSON line out."""

import asyncio
import json
import sys
from pathlib import Path

from quoth.assistant import Assistant
from quoth.core.errors import QuothError, UsageError
from quoth.core.turn import AskRequest, parse_request


def read_batch(name: str) -> list[AskRequest]:
    """Every line is checked before any is answered, so a bad file costs no time and no model call."""
    label = "standard input" if name == "-" else name
    try:
        text = (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise QuothError(f"Can't read {label}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise QuothError(f"{label} isn't UTF-8. Save it as UTF-8.") from None
    return [_parse(line, f"Line {n} of {label}") for n, line in enumerate(text.split("\n"), 1) if line.strip()]


def _parse(line: str, place: str) -> AskRequest:
    advice = 'Write one JSON object a line, such as {"question": "How do I start?"}.'
    try:
        ask = parse_request(json.loads(line))
    except UsageError as error:
        raise QuothError(f"{place} is wrong: {error}. {advice}") from None
    except (ValueError, RecursionError):
        raise QuothError(f"{place} isn't JSON. {advice}") from None
    if not ask.question.strip():
        raise QuothError(f"{place} has an empty question. {advice}")
    return ask


def answer_batch(assistant: Assistant, asks: list[AskRequest]) -> None:
    async def run() -> None:
        for ask in asks:
            print(json.dumps((await assistant.respond(ask)).to_dict()), flush=True)

    asyncio.run(run())
