"""Reading what users hand in: text files, JSON Lines and objects to validate."""

import json
from collections.abc import Callable
from typing import TypeVar

from pydantic import ValidationError

from quoth.core.errors import QuothError, UsageError

T = TypeVar("T")


def read_utf8(read: Callable[[], bytes], name: object, advice: str = "Check the path.") -> str:
    """The text that `read` gives, without a byte order mark and with plain line ends."""
    try:
        return read().decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise QuothError(f"Can't read {name}: {error.strerror}. {advice}") from None
    except UnicodeDecodeError:
        raise QuothError(f"{name} isn't UTF-8. Save it as UTF-8.") from None


def first_fault(error: ValidationError, whole: str = "the request") -> str:
    """The first wrong field and why. It never repeats the value, which could be a credential."""
    fault = error.errors()[0]
    why = "Input should be an object" if fault["type"] == "model_type" else fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc'])) or whole}: {why}"


def parse_json_lines(text: str, parse: Callable[[object, int], T]) -> tuple[list[T], dict[int, str]]:
    """What `parse` makes of each line and its number, and by number, what is wrong with the lines that fail."""
    parsed, faults = [], {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                parsed.append(parse(json.loads(line), number))
        except ValidationError as error:
            faults[number] = first_fault(error)
        except UsageError as error:
            faults[number] = str(error)
        except (ValueError, RecursionError):
            faults[number] = "not JSON"
    return parsed, faults
