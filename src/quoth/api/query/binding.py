"""An operation's arguments, read from a question with no model. What could not be placed is kept, to be named."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from quoth.api.client.paging import paging_parameters
from quoth.api.query.rows import stems
from quoth.core.resources import load_json
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words, tokenize
from quoth.sources.api import Field, Operation
from quoth.sources.api.operation import PLACEHOLDER
from quoth.sources.api.suppliers import search_parameter

MAX_TOKENS = 120
_WORDS = load_json("binding.json")
_ASKING = frozenset(_WORDS["asking"].split())
_NEGATIONS = frozenset(_WORDS["negations"].split())
_BEFORE_A_NAME = frozenset(_WORDS["before_a_name"].split())
_IDLE = STOPWORDS | _ASKING
_LISTED = re.compile(
    r"\b(?:values(?: are)?|one of|either):? ((?:[\w-]+, )*[\w-]+(?:,| or| and|, or|, and) [\w-]+)(?=[.;)]|$)", re.I
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"#?\d{1,30}")


@dataclass(frozen=True)
class _Token:
    text: str
    is_marked: bool
    """Quoted, capitalised within a sentence, or shaped like an id: a value, whatever word it is."""
    owns: bool = False

    @property
    def word(self) -> str:
        return self.text.lower()


@dataclass(frozen=True)
class Binding:
    operation: Operation
    arguments: Mapping[str, str]
    missing: Sequence[str]
    """The required parameters that the question doesn't give."""
    unused: Sequence[str]
    """The question's words that neither the request nor its reply accounts for."""
    unused_values: int
    """How many of those are names or ids."""
    is_meant: bool
    """False if all that the question is about is among `unused`."""
    columns: Sequence[str]
    """Words that only name a field of the reply. The reader may have meant them as a filter."""


def alike(word: str, names: Collection[str]) -> bool:
    """Whether a word is one of the stems in `names`, or one shortens the other, as org and repo do."""
    own = stem(word)
    return own in names or any(_shortens(name, own) or _shortens(own, name) for name in names)


def _shortens(short: str, long: str) -> bool:
    return 2 < len(short) < len(long) - 2 and long.startswith(short)


def naming(operation: Operation) -> set[str]:
    """The stems of an operation's summary and path."""
    return stems(f"{operation.summary} {operation.path}")


def missing_from(fields: Mapping[str, Field], arguments: Mapping[str, object]) -> list[str]:
    given = {*arguments, *paging_parameters(fields).values()}
    return [name for name, f in fields.items() if f.required and name not in given and "default" not in f.schema]


def read_arguments(
    text: str, operation: Operation, fields: Mapping[str, Field], topic: Collection[str] = ()
) -> Binding:
    """Binds a question's values to parameters. `topic` holds the stems that say what is asked for: no values."""
    reader = _Reader(text, operation, fields, topic)
    reader.read()
    unused = list(reader.unused())
    values = sum(token.is_marked for token in unused)
    words = list(dict.fromkeys(token.text for token in unused))
    is_meant = len(unused) < reader.content or not unused
    return Binding(
        operation, reader.found, missing_from(fields, reader.found), words, values, is_meant, reader.columns()
    )


def read_reply(reply: str, operation: Operation, fields: Mapping[str, Field], name: str) -> dict[str, str]:
    """The value that was asked for, and any others of `fields` that came with it."""
    reader = _Reader(reply, operation, fields, ())
    reader.read(asked=name)
    return reader.found


def _tokens(text: str, own: Collection[str]) -> list[_Token]:
    tokens: list[_Token] = []
    run_ends = -1
    for token in [each for each in tokenize(text, split_unspaced=False) if each.kind != "mark"][:MAX_TOKENS]:
        if token.kind != "word":
            tokens.append(_Token(token.text, True))
            continue
        word = token.text.lstrip("@/")
        is_name = token.is_capitalised and not (text.isupper() or alike(word.lower(), own))
        if is_name and token.start == run_ends + 1:
            word = f"{tokens.pop().text} {word}"
        run_ends = token.end if is_name else -1
        is_marked = is_name or bool(re.search(r"[\d/@]", word))
        tokens.append(_Token("not" if token.clitic == "t" else word, is_marked, token.clitic == "s"))
    return tokens


def choices_of(field: Field) -> list[str]:
    """A field's allowed values: its schema's, or those that its description lists, as in "One of open or all"."""
    if field.enum:
        return [str(each) for each in field.enum]
    listed = _LISTED.search(re.sub("[`'\"]", "", field.description[:500]))
    return [word for word in re.findall(r"[\w-]+", listed[1]) if word not in ("and", "or")] if listed else []


class _Reader:
    """Gives a question's tokens to an operation's parameters, from the surest rule to the least sure."""

    def __init__(self, text: str, operation: Operation, fields: Mapping[str, Field], topic: Collection[str]) -> None:
        self._operation = operation
        paging = paging_parameters(fields).values()
        self._fields = {name: field for name, field in fields.items() if name not in paging}
        self._own = naming(operation) | stems(" ".join(self._fields))
        self._topic = self._own | set(topic)
        self._tokens = _tokens(text, self._own | stems(" ".join(c for f in fields.values() for c in choices_of(f))))
        self._used: set[int] = set()
        self.found: dict[str, str] = {}

    def read(self, asked: str = "") -> None:
        self._pairs()
        for name, field in self._open():
            if choices_of(field):
                self._choice(name, field)
        for marked_only in (True, False):
            for name, field in self._open():
                if field.schema.get("type") != "boolean":
                    self._beside_its_noun(name, field, marked_only)
        for name, field in self._open():
            if field.schema.get("type") == "boolean":
                self._flag(name)
        self._leftovers(asked)

    @property
    def content(self) -> int:
        """How many words say what the question is about."""
        return sum(token.is_marked or token.word not in _IDLE for token in self._tokens)

    def unused(self) -> Iterator[_Token]:
        replied = stems(" ".join(each.name for each in self._operation.response if each.name.count(".") <= 1))
        known = naming(self._operation) | replied | stems(" ".join(self._operation.tags))
        for at, token in enumerate(self._tokens):
            is_idle = token.word in _IDLE or alike(token.word, known)
            is_negated = self._word(at - 1) in _NEGATIONS and token.word not in STOPWORDS
            if at not in self._used and (token.is_marked or token.word in _NEGATIONS or is_negated or not is_idle):
                yield token

    def columns(self) -> list[str]:
        unused, own = list(self.unused()), naming(self._operation) | stems(" ".join(self._operation.tags))
        free = (token for at, token in enumerate(self._tokens) if at not in self._used and token not in unused)
        return [token.text for token in free if token.word not in _IDLE and not alike(token.word, own)]

    def _open(self) -> list[tuple[str, Field]]:
        return [(name, field) for name, field in self._fields.items() if name not in self.found]

    def _word(self, at: int) -> str:
        return self._tokens[at].word if 0 <= at < len(self._tokens) else ""

    def _take(self, name: str, value: str, *places: int) -> None:
        field = self._fields[name]
        wants_time = re.search("time|3339", f"{field.type} {field.description}", re.IGNORECASE)
        value = f"{value}T00:00:00Z" if wants_time and _DATE.fullmatch(value) else value
        self.found[name] = value.removeprefix("#") if _NUMBER.fullmatch(value) else value
        self._used.update(places)

    def _pairs(self) -> None:
        """Fills {owner}/{repo} from acme/site."""
        segments = [PLACEHOLDER.fullmatch(segment) for segment in self._operation.path.split("/")]
        pairs = [(a[1], b[1]) for a, b in pairwise(segments) if a and b and {a[1], b[1]} <= self._fields.keys()]
        slashed = [at for at, token in enumerate(self._tokens) if re.fullmatch(r"[^/\s]+/[^/\s]+", token.text)]
        for names, at in zip(pairs[:1], slashed, strict=False):
            for name, value in zip(names, self._tokens[at].text.split("/"), strict=True):
                self._take(name, value, at)

    def _choice(self, name: str, field: Field) -> None:
        choices = {stem(choice.lower()): choice for choice in choices_of(field)}
        said = {
            at: choices[stem(token.word)]
            for at, token in enumerate(self._tokens)
            if stem(token.word) in choices and at not in self._used and self._word(at - 1) not in _NEGATIONS
            if not choices[stem(token.word)].isdigit() or field.required
        }
        # In "all open issues" and "open and closed issues" alike, more than one choice is named.
        narrow = set(said.values()) - {"all"}
        value = narrow.pop() if len(narrow) == 1 else choices.get("all") if said else None
        if value:
            cues = [at for at, token in enumerate(self._tokens) if stem(token.word) in stems(name)]
            self._take(name, value, *said, *cues)

    def _flag(self, name: str) -> None:
        wanted = stems(name) - {"includ", "onli"}
        places = [at for at, token in enumerate(self._tokens) if stem(token.word) in wanted and at not in self._used]
        if wanted - naming(self._operation) and wanted == {stem(self._word(at)) for at in places}:
            is_negated = self._word(places[0] - 1) in _NEGATIONS
            self._take(name, str(not is_negated).lower(), *places, *([places[0] - 1] if is_negated else []))

    def _can_be(self, at: int, field: Field) -> bool:
        if not 0 <= at < len(self._tokens) or at in self._used:
            return False
        token = self._tokens[at]
        if field.schema.get("type") in ("integer", "number"):
            return bool(_NUMBER.fullmatch(token.text))
        if choices_of(field) or (field.location == "path" and "/" in token.text and "path" not in field.name.lower()):
            return False
        is_idle = token.word in _IDLE or token.word in _NEGATIONS
        return token.is_marked or not (is_idle or alike(token.word, self._topic))

    def _beside_its_noun(self, name: str, field: Field, marked_only: bool) -> None:
        """Takes the value beside the parameter's noun: "issue 3", "the label is bug", "the acme organization"."""
        words = [stem(word) for word in name_words(field.name)]
        nouns = {stem(field.name.lower())}
        if field.location == "path":
            before = self._operation.path.partition(f"/{{{field.name}}}")[0].rpartition("/")[2]
            is_first_of_two = f"{{{field.name}}}/{{" in self._operation.path
            nouns |= set(words) | (set() if "{" in before or is_first_of_two else stems(before))
        for at in range(len(self._tokens)):
            spelt = [stem(self._word(at + step)) for step in range(len(words))] == words
            if at in self._used or self._word(at) in _NEGATIONS or not (spelt or alike(self._word(at), nouns)):
                continue
            end = at + (len(words) if spelt else 1)
            after = end + (self._word(end) in ("is", "named", "called", "number", "id"))
            places = [after, at - 1] if self._word(at - 2) == "the" else [after]
            is_negated = _NEGATIONS & {self._word(at - 1), self._word(at - 2)}
            for place in places if not is_negated else ():
                if self._can_be(place, field) and (self._tokens[place].is_marked or not marked_only):
                    self._take(name, self._tokens[place].text, place, *range(at, end))
                    return

    def _leftovers(self, asked: str) -> None:
        """Gives a value with no noun beside it to the one parameter that could take it."""
        search = search_parameter(self._operation)
        is_search = "search" in naming(self._operation) or any(token.word == "search" for token in self._tokens)
        wanted = [(name, f) for name, f in self._open() if f.required or (f == search and is_search)]
        numbers_first = sorted(wanted, key=lambda pair: pair[1].schema.get("type") not in ("integer", "number"))
        for name, field in numbers_first:
            places = [at for at in range(len(self._tokens)) if self._can_be(at, field)]
            if name == asked and len(self._tokens) == 1 and not self._used:
                places = [0]
            elif name != asked:
                places = [at for at in places if self._stands_out(at) and not _is_name_for_id(field, self._word(at))]
            rivals = [other for other, f in wanted if other not in self.found and places and self._can_be(places[0], f)]
            if len(places) == 1 and (name == asked or rivals == [name]):
                self._take(name, self._tokens[places[0]].text, places[0])

    def _stands_out(self, at: int) -> bool:
        token = self._tokens[at]
        return token.is_marked or token.owns or self._word(at - 1) in _BEFORE_A_NAME


def _is_name_for_id(field: Field, word: str) -> bool:
    return name_words(field.name)[-1:] in (["id"], ["ids"], ["uuid"], ["sha"]) and not re.search(r"\d", word)
