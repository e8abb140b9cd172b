"""The values that an operation requires, such as those of its path, read from a question with no model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from quoth.api.client.paging import paging_parameters
from quoth.api.query.reading.periods import period_at
from quoth.api.query.reading.words import QuestionWord, alike, listed, phrase_end, split
from quoth.api.query.rows import stems
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words
from quoth.sources.api import Field, Operation
from quoth.sources.api.operation import PLACEHOLDER
from quoth.sources.api.suppliers import search_parameter

_LISTED = re.compile(
    r"\b(?:values(?: are)?|one of|either):? ((?:[\w-]+, )*[\w-]+(?:,| or| and|, or|, and) [\w-]+)(?=[.;)]|$)", re.I
)
_CODED = re.compile(r"([a-z]{1,5})[-_]?\d[\w-]*")
_NO_VALUES = ("filler", "not", "count", "sum", "average")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"#?\d{1,30}")


@dataclass(frozen=True)
class Binding:
    arguments: Mapping[str, str]
    used: frozenset[int]
    """The places of the words that gave them."""


def missing_from(fields: Mapping[str, Field], arguments: Mapping[str, object]) -> list[str]:
    given = {*arguments, *paging_parameters(fields).values()}
    return [name for name, f in fields.items() if f.required and name not in given and "default" not in f.schema]


def choices_of(field: Field) -> list[str]:
    """A field's allowed values: its schema's, or those that its description lists, as in "One of open or all"."""
    if field.enum:
        return [str(each) for each in field.enum]
    listed = _LISTED.search(re.sub("[`'\"]", "", field.description[:500]))
    return [word for word in re.findall(r"[\w-]+", listed[1]) if word not in ("and", "or")] if listed else []


def read_arguments(text: str, operation: Operation, fields: Mapping[str, Field]) -> Binding:
    """Reads the required parameters, and the text of a search. A number is an id only beside its thing's name."""
    return _Binder(split(text), operation, fields).bind()


def read_reply(reply: str, operation: Operation, fields: Mapping[str, Field], name: str) -> dict[str, str]:
    """The value that was asked for, and any other required ones that came with it."""
    return dict(_Binder(split(reply), operation, fields).bind(asked=name).arguments)


def takes_id(field: Field) -> bool:
    is_number = field.schema.get("type") in ("integer", "number")
    *owner, last = name_words(field.name) or [""]
    return is_number or last in ("id", "ids", "uuid", "sha") or (bool(owner) and last in ("no", "ref", "number"))


def is_own_code(value: str, name: str, operation: Operation) -> bool:
    """Whether an id's prefix ties it to a path parameter: its examples have it, or it shortens the thing's name."""
    if not (code := _CODED.fullmatch(value.lower())):
        return False
    noun = operation.path.partition(f"/{{{name}}}")[0].rpartition("/")[2].lower()
    is_short = len(code[1]) > 1 and re.match(".*".join(code[1]), noun[:40])
    owners = {name, "id"} if operation.path.endswith(f"{{{name}}}") else {name}
    return bool(is_short or owners & _examples_like(value, operation).keys())


def _examples_like(value: str, operation: Operation) -> dict[str, str]:
    """The examples that have an id's prefix, by the names of their fields."""
    if not (code := _CODED.fullmatch(value.lower())):
        return {}
    fields = (each for each in (*operation.parameters, *operation.response) if each.name.count(".") <= 1)
    examples = ((each.name.rpartition(".")[2], each.example.strip('"')) for each in fields)
    return {name: each for name, each in examples if (own := _CODED.fullmatch(each.lower())) and own[1] == code[1]}


class _Binder:
    """Gives a question's words to an operation's parameters, from the surest rule to the least sure."""

    def __init__(self, words: Sequence[QuestionWord], operation: Operation, fields: Mapping[str, Field]) -> None:
        self._words, self._operation = words, operation
        own = stems(f"{operation.summary} {operation.path}")
        search = search_parameter(operation) if any(word.lower == "search" for word in words) else None
        paging = paging_parameters(fields).values()
        self._fields = {name: f for name, f in fields.items() if (f.required or f == search) and name not in paging}
        self._own = own | stems(" ".join(fields))
        self._used: set[int] = set()
        self._found: dict[str, str] = {}

    def bind(self, asked: str = "") -> Binding:
        self._pairs()
        for name, field in self._open():
            own = [at for at, word in enumerate(self._words) if is_own_code(word.text, name, self._operation)]
            if len(own) == 1 and field.location == "path" and self._can_be(own[0], field) and takes_id(field):
                code = self._words[own[0]].text
                is_upper = _examples_like(code, self._operation).get(name, "").isupper()
                self._take(name, code.upper() if is_upper else code, *own)
        for name, field in self._open():
            self._choice(name, field)
        for marked_only in (True, False):
            for name, field in self._open():
                self._beside_its_noun(name, field, marked_only)
        self._leftovers(asked)
        return Binding(self._found, frozenset(self._used))

    def _open(self) -> list[tuple[str, Field]]:
        return [(name, field) for name, field in self._fields.items() if name not in self._found]

    def _word(self, at: int) -> str:
        return self._words[at].lower if 0 <= at < len(self._words) else ""

    def _take(self, name: str, value: str, *places: int) -> None:
        field = self._fields[name]
        wants_time = re.search("time|3339", f"{field.format} {field.description}", re.IGNORECASE)
        value = f"{value}T00:00:00Z" if wants_time and _DATE.fullmatch(value) else value
        self._found[name] = value.removeprefix("#") if _NUMBER.fullmatch(value) else value
        self._used.update(places)

    def _take_name(self, name: str, at: int, *places: int) -> None:
        run = self._run(at)
        self._take(name, " ".join(self._words[each].text for each in run), *run, *places)

    def _run(self, at: int) -> range:
        """The places of a name, which may be several capitalised words."""
        end, words = at + 1, self._words
        while end < len(words) and all(w.is_capitalised and w.text.isalpha() for w in words[end - 1 : end + 1]):
            end += 1
        return range(at, end)

    def _pairs(self) -> None:
        """Fills {owner}/{repo} from acme/site."""
        segments = [PLACEHOLDER.fullmatch(segment) for segment in self._operation.path.split("/")]
        pairs = [(a[1], b[1]) for a, b in pairwise(segments) if a and b and {a[1], b[1]} <= self._fields.keys()]
        slashed = [at for at, word in enumerate(self._words) if re.fullmatch(r"[^/\s]+/[^/\s]+", word.text)]
        for names, at in zip(pairs[:1], slashed, strict=False):
            for name, value in zip(names, self._words[at].text.split("/"), strict=True):
                self._take(name, value, at)

    def _choice(self, name: str, field: Field) -> None:
        choices = {stem(choice.lower()): choice for choice in choices_of(field)}
        said = [at for at, word in enumerate(self._words) if word.stem in choices and at not in self._used]
        if len(said) == 1:
            cues = [at for at, word in enumerate(self._words) if word.stem in stems(name)]
            self._take(name, choices[self._words[said[0]].stem], *said, *cues)

    def _can_be(self, at: int, field: Field) -> bool:
        if not 0 <= at < len(self._words) or at in self._used:
            return False
        word = self._words[at]
        if field.schema.get("type") in ("integer", "number"):
            return bool(_NUMBER.fullmatch(word.text))
        if choices_of(field) or (field.location == "path" and "/" in word.text and "path" not in field.name.lower()):
            return False
        others = _examples_like(word.text, self._operation) if field.location == "path" and takes_id(field) else {}
        if others and not is_own_code(word.text, field.name, self._operation):
            return False
        is_idle = word.lower in STOPWORDS or any(phrase_end(self._words, at, listed(r)) for r in _NO_VALUES)
        return word.is_marked or (word.text[0].isalnum() and not (is_idle or alike(word.lower, self._own)))

    def _beside_its_noun(self, name: str, field: Field, marked_only: bool) -> None:
        """Takes the value beside the parameter's noun: "issue 3", "the team is red", "the acme organization"."""
        nouns = stems(field.name) - {"id"} or {field.name.lower()}
        if field.location == "path":
            before = self._operation.path.partition(f"/{{{field.name}}}")[0].rpartition("/")[2]
            is_first_of_two = f"{{{field.name}}}/{{" in self._operation.path
            nouns |= set() if "{" in before or is_first_of_two else stems(before)
        for at, word in enumerate(self._words):
            is_noun = alike(word.lower, nouns) and not (word.is_plural or word.owns or word.lower.endswith("ed"))
            if at in self._used or not (is_noun or word.lower == field.name.lower()):
                continue
            after = at + 1 + (self._word(at + 1) in ("with", "is"))
            after += self._word(after) in ("named", "called", "number", "no", "id")
            if self._word(after - 1) == "with":
                continue
            is_before = self._word(at - 2) == "the" and not self._word(at - 1).isdigit()
            for place in [after, at - 1] if is_before else [after]:
                fits = self._can_be(place, field) and (not takes_id(field) or re.search(r"\d", self._word(place)))
                if fits and (self._words[place].is_marked or not marked_only):
                    self._take_name(name, place, *range(at, max(place, at + 1)))
                    return

    def _leftovers(self, asked: str) -> None:
        """Gives a value with no noun beside it to the one parameter that could take it."""
        wanted = sorted(self._open(), key=lambda pair: pair[1].schema.get("type") not in ("integer", "number"))
        for name, field in wanted:
            places = [at for at in range(len(self._words)) if self._can_be(at, field)]
            places = [at for at in places if at - 1 not in places or at not in self._run(at - 1)]
            if name == asked and len(self._words) == 1 and not self._used:
                places = [0]
            elif name != asked:
                places = [at for at in places if self._stands_out(at, field)]
            rivals = [
                other for other, f in wanted if other not in self._found and places and self._can_be(places[0], f)
            ]
            if len(places) == 1 and (name == asked or rivals == [name]):
                self._take_name(name, places[0])

    def _stands_out(self, at: int, field: Field) -> bool:
        word = self._words[at]
        if field.format.startswith("date"):
            return bool(_DATE.fullmatch(word.text))
        if not re.search(r"[^\W\d]|#", word.text) or period_at(self._words, at, date.today(), 2000):
            return False
        if takes_id(field):
            return bool(re.search(r"\d", word.text))
        return word.is_marked or word.owns or self._word(at - 1) in listed("before_a_name")
