"""Reading what users hand in: text files, JSON Lines, CSV and objects to validate."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeVar

from pydantic import ValidationError

from quoth.core.errors import QuothError, UsageError

T = TypeVar("T")

_HEADER_WITHIN = 20
_SEPARATORS = {"pages": r"[\n,;]", "sections": r"[\n;]", "scope": r"[\n,;]", "evidence": r"\n"}
"""What parts the entries of a cell, in the columns that hold lists."""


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
    lines = enumerate(text.split("\n"), 1)
    return _parse_each(((number, partial(json.loads, line)) for number, line in lines if line.strip()), parse)


def is_table(text: str) -> bool:
    """Whether a file of questions is a table with a column "question", and not JSON Lines."""
    return not text.lstrip().startswith(("{", "[")) and bool(_delimiter(text))


def parse_questions(text: str, parse: Callable[[object, int], T]) -> tuple[list[T], dict[int, str]]:
    """As `parse_json_lines`, but the text may also be a table with a column "question", as a spreadsheet saves it."""
    return _parse_each(_rows(text, _delimiter(text)), parse) if is_table(text) else parse_json_lines(text, parse)


def _parse_each(
    records: Iterable[tuple[int, Callable[[], object]]], parse: Callable[[object, int], T]
) -> tuple[list[T], dict[int, str]]:
    parsed, faults = [], {}
    for number, read in records:
        try:
            parsed.append(parse(read(), number))
        except ValidationError as error:
            faults[number] = first_fault(error)
        except UsageError as error:
            faults[number] = str(error)
        except (ValueError, RecursionError):
            faults[number] = "not JSON"
    return parsed, faults


def _columns(row: Sequence[str]) -> list[str]:
    return ["_".join(cell.casefold().split()) for cell in row]


def _delimiter(text: str) -> str:
    """The sign that parts the header into the most columns. Empty if there is no header."""
    widths = {}
    # With one column there is none, and a spreadsheet that parts with semicolons leaves its commas unquoted.
    for sign in "\x1f,;\t":
        with suppress(csv.Error):
            rows = islice(csv.reader(io.StringIO(text), delimiter=sign, skipinitialspace=True), _HEADER_WITHIN)
            if header := next((row for row in rows if "question" in _columns(row)), None):
                widths[sign] = len(header)
    return max(widths, key=widths.__getitem__, default="")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Callable[[], object]]]:
    """The rows under the header, each with the line that it starts on and a function that gives its fields."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    header = next(columns for columns in map(_columns, reader) if "question" in columns)
    line = reader.line_num + 1
    if twice := next((name for name in header if name and header.count(name) > 1), ""):
        yield line - 1, partial(_refuse, f'two columns are named "{twice}"')
        return
    rest = text.split("\n", line - 1)[line - 1 :]
    reader = csv.reader(io.StringIO("".join(rest)), delimiter=delimiter, skipinitialspace=True, strict=True)
    first = line
    try:
        for row in reader:
            if any(map(str.strip, row)) and _columns(row) != header:
                yield line, partial(_fields, header, row)
            line = first + reader.line_num
    except csv.Error:
        yield line, partial(_refuse, "a quotation mark is not closed at the end of its cell")


def _refuse(why: str) -> object:
    raise UsageError(why)


def _fields(header: Sequence[str], row: Sequence[str]) -> object:
    if any(map(str.strip, row[len(header) :])):
        raise UsageError("it has more cells than the header; put a cell that holds the separator in quotation marks")
    cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name and cell.strip()}
    return {"question": ""} | {name: _value(name, cell) for name, cell in cells.items()}


def _value(column: str, cell: str) -> object:
    if column == "history" or (column in _SEPARATORS and cell.startswith('["')):
        try:
            return json.loads(cell)
        except ValueError:
            raise UsageError(f"{column}: not a JSON list") from None
    if column in _SEPARATORS:
        return [entry.strip() for entry in re.split(_SEPARATORS[column], cell) if entry.strip()]
    return cell
