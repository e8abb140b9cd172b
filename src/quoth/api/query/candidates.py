"""An operation as a possible answer to a question: how the question reads for it, and how likely it is meant."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from quoth.api.query.binding import is_own_code, missing_from, read_arguments, takes_id
from quoth.api.query.reading.attribute import meaning, spelling
from quoth.api.query.reading.reader import Reading
from quoth.api.query.reading.rewording import read_query
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.words import QuestionWord, alike, split
from quoth.api.query.rows import stems
from quoth.api.routing.chains import is_own
from quoth.api.routing.question import read_question
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

MOST_STRANGE = 3
"""How many unknown words a message may have and still be looked up, if it did not seem to ask for data."""
_ODDS = {
    "absent": 0.02,
    "found": 5,
    "paraphrase": 0.7,
    "field": 0.7,
    "missing": 0.2,
    "word": 0.2,
    "value": 0.3,
    "noun": 0.25,
    "subject": 0.1,
    "whose": 0.15,
}
"""What is left of an operation's chance for each parameter it lacks, each word it can't place, and so on."""
_OWN_CODE = 10
"""How many times likelier an operation is when an id has the prefix of its things."""
_PERSON = {"owner", "user", "username", "login"}
MINE = re.compile(r"\b(?:my|mine|(?:am|do|did|have|was) i|(?:to|by) me|i(?: have|'ve| own| made))\b", re.IGNORECASE)
_ANY_PATH = re.compile(r"api|rest|v\d.*|search|list|all", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    """An operation, and the question as it reads for that one."""

    subject: Subject
    question: str
    earlier: str = ""
    given: Mapping[str, str] = field(default_factory=dict)
    """Required values that are not the question's own words."""
    spoken_for: str = ""
    """A name in the question that one of those values stands for."""
    settled: Mapping[str, str] = field(default_factory=dict)
    score: float = 1.0
    is_absent: bool = False
    """Whether the API knows of no such thing as the path's values name."""
    has_users: bool = True
    """Whether the API can say who is asking."""

    @property
    def operation(self) -> Operation:
        return self.subject.operation

    @property
    def text(self) -> str:
        return f"{self.earlier} {self.question}".strip()

    @cached_property
    def arguments(self) -> dict[str, str]:
        fields = self.subject.parameters
        said = (read_arguments(text, self.operation, fields).arguments for text in (self.earlier, self.question))
        return {name: value for each in (*said, self.given) for name, value in each.items()}

    @property
    def missing(self) -> list[str]:
        return missing_from(self.subject.parameters, self.arguments)

    @cached_property
    def has_own_code(self) -> bool:
        """Whether an id in the question has the prefix of the operation's things."""
        return any(is_own_code(value, name, self.operation) for name, value in self.arguments.items())

    @cached_property
    def reading(self) -> Reading:
        reading = self._read(self.question)
        reading = reading.after(self._read(self.earlier)) if self.earlier else reading
        # An operation that gives some of the things, or other people's, doesn't answer for all, or for the reader's.
        is_whose = is_own(self.operation) or any(map(names_a_person, [*self.arguments, *self.missing]))
        mine = None if is_whose or self._is_all_mine or reading.names_one else MINE.search(self.text)
        is_narrower = bool(self._unnamed[-1:] == self._literals[-1:] and self._literals[1:]) or (
            is_own(self.operation) and not read_question(self.text).is_personal
        )
        return replace(
            reading,
            left_over=[*reading.left_over, *([QuestionWord(mine[0])] if mine else [])],
            names_subject=reading.names_subject and not is_narrower,
        )

    @property
    def has_an_id(self) -> bool:
        """Whether a path's value is written as an id, or stands beside its thing's name."""
        return any(re.search(r"\d", value) for value in self.arguments.values()) or not (
            self._unnamed or self.reading.left_over or " " in "".join(self.arguments.values())
        )

    @property
    def is_guess(self) -> bool:
        """Whether it asks for one thing by a value that may belong to another kind, or be a name and no id."""
        return (
            not self.subject.is_list
            and not self.subject.has_data
            and len(self.arguments) == 1
            and not all(map(str.isdigit, self.arguments.values()))
        )

    @property
    def is_hopeful(self) -> bool:
        """Whether a message that did not seem to ask for data has enough of a query to be looked up."""
        reading, left = self.reading, self.reading.left_over
        has_name = any(word.is_capitalised for word in left)
        if not reading.names_subject:
            return (has_name or reading.has_parts) and reading.strange <= 1
        is_familiar = len(left) > reading.strange
        return reading.strange <= (MOST_STRANGE if reading.has_parts or has_name else 1 if is_familiar else -1)

    @property
    def _is_all_mine(self) -> bool:
        """Whether "my" can narrow nothing: the thing is named by its id, or nothing tells whose the rows are."""
        subject = self.subject
        is_shared = any(len(each.seen) > 1 for each in subject.attributes if "person" in each.kinds or each.refers)
        return (not subject.is_list and "{" in self.operation.path) or (
            subject.has_data and not (self.has_users or is_shared)
        )

    def _read(self, text: str) -> Reading:
        used = set(read_arguments(text, self.operation, self.subject.parameters).used)
        spoken = set(spelling(" ".join([self.spoken_for, *self.given.values()])).split())
        used |= {at for at, word in enumerate(split(text)) if spoken.issuperset(spelling(word.text).split() or [""])}
        return read_query(text, self.subject, used, self.settled)

    @cached_property
    def _literals(self) -> list[str]:
        return [
            part
            for part in self.operation.literals
            if not (_ANY_PATH.fullmatch(part) or part in self.subject.outline.base)
        ]

    @cached_property
    def _unnamed(self) -> list[str]:
        """The parts of the path that the question names neither by a word nor by a value."""
        words, path = split(self.text), self.operation.path
        if self.has_own_code and path.endswith("}") and len(self._literals) == 1:
            return []
        is_mine = is_own(self.operation) and read_question(self.text).is_personal
        return [
            part
            for part in self._literals[is_mine:]
            if f"{part}/{{" not in path or self.missing or part == self._literals[-1]
            if not any(
                meaning(own) == meaning(w.lower) or alike(w.lower, stems(own))
                for own in name_words(part)
                for w in words
            )
        ]

    @cached_property
    def odds(self) -> float:
        """How likely it is to be meant: by the route's score, and by what it lacks or can't place."""
        values = sum(word.is_marked for word in self.reading.left_over)
        counts = {
            "missing": len(self.missing),
            "absent": self.is_absent,
            "found": self.subject.has_data and (self.reading.names_one or not self.subject.is_list),
            "paraphrase": len(self.reading.paraphrases),
            "word": self.reading.strange,
            "field": len(self.reading.left_over) - values - self.reading.strange,
            "value": min(values, 2),
            "noun": 0 if self.reading.names_one else len(self._unnamed),
            "subject": not self.reading.names_subject,
            "whose": bool(MINE.search(self.text)) and not is_own(self.operation) and not self.arguments,
        }
        prior = math.sqrt(self.score + 0.002) * (_OWN_CODE if self.has_own_code else 1)
        return prior * math.prod(_ODDS[name] ** count for name, count in counts.items())


def names_a_person(parameter: str) -> bool:
    return bool(_PERSON & set(name_words(parameter)[:1]))


def side_by_side(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The two lists of "the orders and customers", if that is all that the question asks."""
    named = [each for each in ranked if each.reading.names_subject and not (each.missing or each.reading.has_parts)][:2]
    left = [word.lower for each in named for word in each.reading.left_over]
    if len(named) < 2 or len(left) != 2:
        return []
    return named if any(f"{a} and {b}" in named[0].text.lower() for a, b in (left, left[::-1])) else []


def lacks_only_an_id(candidate: Candidate) -> bool:
    """Whether all that a candidate lacks is one id, for which the question may give a name."""
    missing = [candidate.subject.parameters[name] for name in candidate.missing]
    return len(missing) == 1 and takes_id(missing[0]) and any(w.is_capitalised for w in candidate.reading.left_over)
