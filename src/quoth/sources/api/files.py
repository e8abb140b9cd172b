"""JSON and YAML files as plain values, within limits."""

import json
import re
from pathlib import Path
from typing import Any

from quoth.sources.files import BadYaml, Unreadable, decode, read_bytes

MAX_BYTES = 50_000_000
MAX_DEPTH = 200
MAX_ALIASED = 2_000_000
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep; move the inner schemas behind $ref"

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


def load(path: Path) -> Any:
    text = decode(read_bytes(path, MAX_BYTES, f"it is larger than {MAX_BYTES // 1_000_000} MB; split it"))
    if not text.strip():
        raise Unreadable("it is empty; export it again")
    try:
        if path.suffix.lower() != ".json" and (path.suffix.lower() in (".yaml", ".yml") or text.lstrip()[:1] != "{"):
            from quoth.sources.yaml_events import parse_yaml

            return parse_yaml(text, _typed, max_depth=MAX_DEPTH, max_aliased=MAX_ALIASED)
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error
    except BadYaml as error:
        raise Unreadable(f"{error}; correct it") from error
    except ValueError as error:
        where = f"at line {getattr(error, 'lineno', 1)} ({getattr(error, 'msg', 'a number is too long')})"
        raise Unreadable(f"its JSON is not valid {where}; correct it") from error


def _typed(value: Any, tag: str, is_plain: bool) -> Any:
    """Types a scalar as YAML 1.2 does, where dates, NO and on are text. So is 1.10, which as a number would be 1.1."""
    if not is_plain or tag.endswith(":str"):
        return value
    if match := _NUMBER.fullmatch(value):
        number = float(value) if match[1] else int(value)
        return number if str(number) == value else value
    return _WORDS.get(value, value)
