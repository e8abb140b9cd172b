"""Which parameters a query sends: its conditions where they fit exactly, and what lifts a narrowing default."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import product
from typing import Any

from quoth.api.access import settable
from quoth.api.client.paging import paging_parameters
from quoth.api.client.withholding import Withholding
from quoth.api.query.model import Condition, QueryError
from quoth.api.query.values import folded, is_date, moment_of, number_of, text_of, values_of
from quoth.config.api import ApiSettings
from quoth.core.resources import load_json
from quoth.language.tokens import name_words
from quoth.sources.api import Field, Operation
from quoth.understand.screen import REDACTED

MAX_VARIANTS = 12
_WORDS = {kind: frozenset(words.split()) for kind, words in load_json("parameters.json").items()}
_BESIDE_DEFAULT = (
    r"\bdefault(?:s| value)?(?: is| to| of)?\W{{1,4}}{0}\b",
    r"\b{0}\W{{1,4}}(?:is |by )?(?:the )?default\b",
)
"""How a description marks one of several choices, {0}, as the default."""
_UNASKED = re.compile(r"\b(?:default|omitted|unless|(?:not |un)(?:given|set|specified|provided))")
_ANY_DEFAULT = re.compile(r"\bdefault(?:s to| is|:) ((?:the )?(?:last|past|current) [\w ]{1,20}|\w+(?=\W*$|\. ))")
_HIDES = re.compile(r"\b(?:hid(?:e|es|den)|includ\w+|exclud\w+|left out|omitted|also (?:list|return|show))\b")
_LISTED = re.compile(r"(?:\w+(?:,? or |,? and |, ?| ?[|/] ?))+\w+")


@dataclass
class RequestPlan:
    """The requests for a query."""

    arguments: dict[str, Any]
    """What every request sends."""
    sent: dict[Condition, str] = field(default_factory=dict)
    """The conditions that went as they are, with the parameter of each."""
    declared: set[Condition] = field(default_factory=set)
    """Those of them whose value the description vouches for: a choice, a boolean, a number or a date."""
    guessed: set[Condition] = field(default_factory=set)
    """Those that went as free text or as a bound, which the API may read in its own way."""
    turns: dict[str, Sequence[Any]] = field(default_factory=dict)
    """The parameters that are sent with each of their choices in turn."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The defaults that may narrow the rows, and can't be lifted."""

    @property
    def requests(self) -> list[dict[str, Any]]:
        return [self.arguments | dict(zip(self.turns, each, strict=True)) for each in product(*self.turns.values())]


def is_search(name: str) -> bool:
    return folded(name) in _WORDS["search"]


def is_everything(value: Any, parameter: Field) -> bool:
    """Whether a value is the parameter's choice for all rows."""
    return text_of(value) in _WORDS["all"] and text_of(value) in map(text_of, _choices(parameter))


def _choices(parameter: Field) -> Sequence[Any]:
    if parameter.enum:
        return [each for each in parameter.enum if each not in (None, "")]
    if parameter.schema.get("type") == "boolean":
        return [False, True]
    # Descriptions often list the choices in prose alone: "open, closed or all".
    lists = (re.findall(r"\w+", each) for each in _LISTED.findall(_prose(parameter)))
    listed = next((words for words in lists if "all" in words), [])
    is_a_state = _WORDS["state"].intersection(name_words(parameter.name))
    return [word for word in listed if word not in ("or", "and")] if is_a_state else []


def _prose(parameter: Field) -> str:
    return re.sub("[`'\"*]", "", parameter.description[:500].lower())


def default_of(parameter: Field) -> Any:
    """A parameter's default, declared or else stated in its description. None if it has none."""
    if (declared := parameter.schema.get("default")) not in (None, "", []):
        return declared
    prose, choices = _prose(parameter), {re.escape(text_of(each)): each for each in _choices(parameter)}
    for pattern, choice in product(_BESIDE_DEFAULT, choices):
        if re.search(pattern.format(choice), prose):
            return choices[choice]
    for sentence in filter(_UNASKED.search, prose.split(". ")):
        if len(named := [choice for choice in choices if re.search(rf"\b{choice}\b", sentence)]) == 1:
            return choices[named[0]]
    stated = _ANY_DEFAULT.search(prose)
    return stated[1] if stated and stated[1] not in ("none", "null", "empty", "now", *_WORDS["all"]) else None


class Planner:
    """Plans the requests of one operation."""

    def __init__(self, operation: Operation, api: ApiSettings) -> None:
        self._operation, self._api = operation, api
        self.fields = settable(operation, api)
        self._paging = set(paging_parameters(self.fields).values())
        self._described = {folded(part) for each in operation.response for part in each.name.split(".")} - {""}
        self._choices = {folded(str(choice)) for each in operation.response for choice in each.enum}
        self._flags = {folded(each.name.rpartition(".")[2]) for each in operation.response if "boolean" in each.type}

    def plan(self, path: Mapping[str, Any], conditions: Sequence[Condition]) -> RequestPlan:
        plan = RequestPlan(dict(path))
        for condition in conditions:
            if not self.is_withheld(condition.field):
                self._send(plan, condition)
        for name, parameter in self.fields.items():
            if parameter.location == "query" and name not in plan.arguments and name not in self._paging:
                self._lift(plan, name, parameter)
        return plan

    def is_paging(self, name: str) -> bool:
        return name in self._paging

    def is_withheld(self, name: str) -> bool:
        """Whether a text in this field would be withheld. To filter by it would give it away, a guess at a time."""
        row: Any = "text"
        for key in reversed(name.split(".")):
            row = {key: row}
        return REDACTED in values_of(Withholding(self._api, str).clean(row, [self._operation]), name)

    def _named(self, *names: str) -> str:
        wanted = set(map(folded, names))
        return next((name for name in self.fields if folded(name) in wanted and name not in self._paging), "")

    def _send(self, plan: RequestPlan, condition: Condition) -> None:
        name, value = self._named(condition.field), condition.value
        if not name and condition.field.endswith(".name"):
            name = self._named(condition.field.removesuffix(".name"))
        if name and name not in plan.arguments and condition.comparison == "=" and value not in (None, ""):
            parameter = self.fields[name]
            choices = _choices(parameter)
            is_choice = text_of(value) in map(text_of, choices)
            is_number = parameter.schema.get("type") in ("integer", "number") and number_of(value) is not None
            # The API may not read a date as its whole period.
            is_inexact = is_date(value) and not parameter.required
            if is_choice or not (parameter.enum or parameter.schema.get("type") == "boolean"):
                if is_inexact and folded(name) in self._described:
                    return
                is_day = is_date(value) and len(str(value)) == 10 and parameter.format == "date-time"
                if is_day and _WORDS["from_midnight"].intersection(name_words(name)):
                    value = f"{value}T00:00:00Z"
                plan.arguments[name], plan.sent[condition] = value, name
                is_declared = is_choice or is_number or is_date(value) or parameter.required
                (plan.declared if is_declared else plan.guessed).add(condition)
                if is_inexact:
                    plan.guessed.add(condition)
            return
        for side, comparisons, step in (("lower", (">", ">="), -1), ("upper", ("<", "<="), 1)):
            if condition.comparison in comparisons or (condition.comparison == "=" and is_date(value)):
                self._send_bound(plan, condition, side, step)

    def _send_bound(self, plan: RequestPlan, condition: Condition, side: str, step: int) -> None:
        """Sends a bound a little wide, since descriptions seldom say if it is inclusive, or in which time zone."""
        words = name_words(condition.field)
        stems = {"".join(words), "".join(words[:-1] if words[1:] and words[-1] in ("at", "on", "date") else words)}
        name = self._named(*(both for stem in stems for word in _WORDS[side] for both in (stem + word, word + stem)))
        if not name or name in plan.arguments or self.fields[name].enum:
            return
        parameter, value = self.fields[name], condition.value
        is_numeric = parameter.schema.get("type") in ("integer", "number")
        if is_numeric and (number := number_of(value)) is not None:
            bound: Any = (math.floor if step < 0 else math.ceil)(number)
            bound += step if bound == number and "=" in condition.comparison else 0
        elif not is_numeric and is_date(value) and (day := _edge(str(value), step)):
            bound = f"{day}T00:00:00Z" if parameter.format == "date-time" else day
        else:
            return
        plan.arguments[name] = bound
        plan.guessed.add(condition)

    def _lift(self, plan: RequestPlan, name: str, parameter: Field) -> None:
        """Keeps a parameter that no condition fills from narrowing the rows, or else notes its default."""
        words, choices, default = name_words(name), _choices(parameter), default_of(parameter)
        # A `view` is mostly about a row's fields, but one that speaks of the rows' states is about which are listed.
        tells_of_rows = not self._choices.isdisjoint(name_words(_prose(parameter))) and _HIDES.search(_prose(parameter))
        if not words or (_WORDS["shaping"].intersection(words) and not tells_of_rows):
            return
        if (widest := _widest(parameter, words)) is not None:
            if text_of(widest) != text_of(default) and (widest or default):
                plan.arguments[name] = widest
            return
        is_flag, is_state = parameter.schema.get("type") == "boolean", bool(_WORDS["state"].intersection(words))
        is_state |= bool(
            tells_of_rows or (is_flag and (_HIDES.search(_prose(parameter)) or words[-1] in self._choices))
        )
        if default is None and not (is_flag and is_state and words[0] in ("show", "with")):
            return
        is_on_rows = folded(name) in (self._flags if is_flag else self._described) or not (self._described or is_flag)
        if choices and (is_state or is_on_rows):
            if len(plan.requests) * len(choices) > MAX_VARIANTS:
                raise QueryError("too_many_defaults", field=name, limit=MAX_VARIANTS)
            plan.turns[name] = sorted(choices, key=lambda choice: text_of(choice) != text_of(default))
        elif default not in (False, "0") and words[0] not in _WORDS["widening"]:
            plan.defaults[name] = default


def _widest(parameter: Field, words: Sequence[str]) -> Any:
    """The one value with which a parameter leaves out no row. None if it has none."""
    if parameter.schema.get("type") != "boolean":
        return next((each for each in _choices(parameter) if is_everything(each, parameter)), None)
    if _WORDS["narrowing"].intersection(words):
        return False
    is_inclusive = default_of(parameter) is True and parameter.description.lower().startswith("include")
    return True if is_inclusive or words[0] in _WORDS["widening"] else None


def _edge(date: str, step: int) -> str:
    """A day that is safely before or after a date's period. Empty for a quarter, or at the calendar's end."""
    if not (first := moment_of(date if len(date) > 7 else f"{date}-01")) or not 1 < first.year < 9999:
        return ""
    return (first + timedelta(days=-2 if step < 0 else 3 if len(date) > 7 else 33)).date().isoformat()
