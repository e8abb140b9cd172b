"""The account of a question's words: which have been placed, and what the others may name."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from quoth.api.query.model import Condition
from quoth.api.query.reading.attribute import KINDS, Attribute, meaning
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.thesaurus import senses
from quoth.api.query.reading.words import VOCABULARY, QuestionWord, listed, phrase_end
from quoth.language.terms import STOPWORDS

Test = Callable[[Attribute], bool]
LONGEST_NAME = 4
PARTICLES = frozenset({"in", "out", "up", "off", "back", "over"})
_CONTENT_ROLES = {"made", "be", "participles", "plurals", "paying", "expired", "overdue", "future"}
"""The lists of phrases whose words may as well be values."""
_GRAMMAR = frozenset[str]().union(*map(listed, VOCABULARY["phrases"].keys() - _CONTENT_ROLES))
HINT, PART, WHOLE = 1, 2, 3
"""How surely words name a field: by its kind or description, by a part of its name, or by all of it."""


@dataclass(frozen=True)
class FieldMention:
    """Words that name a field, or several equally well."""

    span: range
    attributes: Sequence[Attribute]
    strength: int


@dataclass(frozen=True)
class Doubt:
    """Words that fit several fields, for the reader to choose from."""

    words: str
    fields: Sequence[str]
    is_value: bool = False
    """Whether the choices are a field's values, each written as `state: open`."""


class Ledger:
    """A question's words against one subject. `settled` has the field that the reader chose for doubtful words."""

    def __init__(
        self, words: Sequence[QuestionWord], subject: Subject, used: Collection[int], settled: Mapping[str, str]
    ):
        self.words, self.subject, self._settled = words, subject, settled
        self.free = set(range(len(words))) - set(used)
        self.meanings = [self._meaning(word.lower) for word in words]
        self.conditions: list[Condition] = []
        self.is_guess = False
        """Whether a value was taken on trust, with no data to look it up in."""
        self.names_one = False
        """Whether a value is the name or key of a row."""
        self.names_a_sort = False
        """Whether a value stands for the rows themselves, as "dogs" does for pets."""
        self.doubts: list[Doubt] = []
        self.doubted: set[int] = set()
        """The places of the words that fit several fields, or none."""
        self.used: list[Attribute] = []
        """The fields that the query has come to use."""

    def _meaning(self, word: str) -> str:
        """A word's meaning. One that joins two words of a field's name, as "checkins" does, has that of the first."""
        own, attributes = meaning(word), self.subject.attributes
        for first, second in (pair for each in attributes for pair in pairwise(each.words)):
            head = word.removesuffix("s").removesuffix(second.removesuffix("s")).rstrip("-")
            if head != word.removesuffix("s") and second in PARTICLES and meaning(head) == meaning(first):
                return own if any(own in each.meanings for each in attributes) else meaning(first)
        return own

    def text(self, span: Iterable[int]) -> str:
        return " ".join(self.words[at].text for at in span)

    def word(self, at: int) -> str:
        return self.words[at].lower if 0 <= at < len(self.words) else ""

    def is_free(self, span: Iterable[int]) -> bool:
        return self.free.issuperset(span)

    def take(self, *spans: Iterable[int]) -> None:
        """Marks words as placed."""
        self.free.difference_update(*spans)

    def places(self) -> Iterator[int]:
        """The places that are still free when their turn comes."""
        return (at for at in range(len(self.words)) if at in self.free)

    def starting(self, at: int, phrases: frozenset[str]) -> range | None:
        """The longest of the phrases that starts at a place, if its words are free."""
        end = phrase_end(self.words, at, phrases)
        return range(at, end) if end and self.is_free(range(at, end)) else None

    def ending(self, end: int, phrases: frozenset[str]) -> range | None:
        """The longest of the phrases that stops just before a place, if its words are free."""
        found = (self.starting(at, phrases) for at in range(max(0, end - LONGEST_NAME), end))
        return next((span for span in found if span and span.stop == end), None)

    def find(self, role: str) -> range | None:
        """The first free phrase that has a role, such as "average"."""
        return next(filter(None, (self.starting(at, listed(role)) for at in self.places())), None)

    def is_idle(self, at: int) -> bool:
        """Whether a word says nothing about which rows are meant."""
        return (self.word(at) in listed("filler") or self.word(at) in listed("now")) and at not in self.things

    def is_plural_noun(self, at: int) -> bool:
        word = self.words[at]
        is_modifier = at + 1 in self.things
        return word.is_plural and not (word.is_marked or word.owns or word.lower in STOPWORDS or is_modifier)

    def is_known(self, at: int) -> bool:
        """Whether a word is one of the grammar's own, such as "not" or "over"."""
        return self.word(at) in _GRAMMAR

    def skip(self, at: int, step: int, also: Collection[int] = ()) -> int:
        """The first place from here, in a direction, whose word says something. It stays within its clause."""
        while at in also or (at in self.free and self.is_idle(at) and self.word(at) != "and"):
            at += step
        return at

    def negation(self, start: int) -> range | None:
        """The "not" that governs what starts here."""
        while not (span := self.ending(start, listed("not"))):
            if self.word(start - 1) in listed("ends_not") or not self.is_idle(start - 1) or start - 1 not in self.free:
                return None
            start -= 1
        return span

    @cached_property
    def things(self) -> frozenset[int]:
        """The places of the words that name the subject itself."""
        found: set[int] = set()
        # "How many times has Ana ordered?" counts orders.
        counts_deeds = "times" in map(self.word, range(3))
        for noun in self.subject.nouns:
            for at, word in enumerate(self.words):
                is_noun = not (word.is_quoted or (word.lower.endswith(("ed", "ing")) and word.lower not in self._path))
                is_noun |= counts_deeds and not word.is_quoted
                if is_noun and self.meanings[at] == noun[-1]:
                    is_whole = tuple(self.meanings[max(0, at + 1 - len(noun)) : at + 1]) == noun
                    found.update(range(at + 1 - len(noun), at + 1) if is_whole else [at])
        return frozenset(found)

    @cached_property
    def _path(self) -> str:
        return self.subject.operation.path.lower()

    def mention(self, at: int, test: Test = lambda _: True, *, backwards: bool = False) -> FieldMention | None:
        """The longest name of a field that starts at a place, or ends there."""
        for size in range(LONGEST_NAME, 0, -1):
            span = range(at + 1 - size, at + 1) if backwards else range(at, at + size)
            if self.is_free(span) and (found := self._named(span, test)):
                return found
        return None

    def mentions(self, test: Test) -> Iterator[FieldMention]:
        """The name of a field at each free place that has one."""
        return filter(None, (self.mention(at, test) for at in self.places()))

    def _named(self, span: range, test: Test) -> FieldMention | None:
        """The fields that pass a test and that these very words name most surely."""
        words, settled = [self.words[at] for at in span], self._settled.get(self.text(span))
        attributes = [each for each in self.subject.attributes if test(each)]
        if not attributes:
            return None
        if chosen := [each for each in attributes if each.name == settled]:
            return FieldMention(span, chosen, WHOLE)
        if any(word.is_quoted for word in words) or words[0].lower in STOPWORDS:
            return None
        if len(words) > 1 and words[-1].lower == "no" and (words[-2].is_plural or words[-2].lower in STOPWORDS):
            return None  # "Orders have no" doesn't name order_no.
        phrase = "_".join(word.lower for word in words)
        said = self._said(span, attributes)
        is_suffixed = len(span) > 1 and words[-1].lower in VOCABULARY["fields"]["suffixes"].split()
        is_anothers = all(word.stem in self.subject.other_things for word in words)
        is_thing = self.things.issuperset(span)
        first, last = words[0].lower, words[-1].lower
        is_fragment = last in STOPWORDS or "per" in (first, last) or "and" in phrase.split("_")
        kinds = {kind for kind, phrases in KINDS.items() if phrase in phrases["said"]}

        def strength(each: Attribute) -> int:
            if is_thing and each.type != "date":
                return 0
            if is_suffixed and said - each.vocabulary == {self.meanings[span[-1]]} and each.core == said & each.core:
                return WHOLE if each.type == "text" and not each.choices else 0
            if not is_fragment and said <= each.vocabulary:
                # "The user's login" names user.login, and "login" alone does so only in part.
                if each.core <= said and (not each.parent or each.parent & said):
                    return WHOLE + (said == each.meanings)
                if said & each.meanings:
                    return PART
                return HINT if each.refers or not is_anothers else 0
            return HINT if kinds & each.kinds else 0

        strengths = {each: strength(each) for each in attributes}
        if not (best := max(strengths.values())):
            return None
        return FieldMention(span, [each for each in attributes if strengths[each] == best], min(best, WHOLE))

    def _said(self, span: range, attributes: Sequence[Attribute]) -> set[str]:
        """The meanings of some words. One with hyphens counts as its parts, unless a field has it whole."""
        said = {self.meanings[at] for at in span if self.word(at) not in STOPWORDS and self.word(at) != "per"}
        for at in span:
            if "-" in self.word(at) and not any(self.meanings[at] in each.vocabulary for each in attributes):
                said = said - {self.meanings[at]} | set(map(meaning, self.word(at).split("-")))
        return said

    def one(self, attributes: Sequence[Attribute], span: range) -> Attribute | None:
        """The one field that words mean. Fields that hold the same in every row are one; others are a doubt."""
        words = self.text(span)
        attributes = [each for each in attributes if each.name == self._settled.get(words)] or attributes
        if not attributes:
            return None
        attributes = [each for each in attributes if not each.via] or attributes
        first = min(attributes, key=lambda each: ("." in each.name, not each.is_name))
        if any(each is not first and not (any(each.cells) and each.cells == first.cells) for each in attributes):
            self.doubt(span, [each.name for each in attributes])
        self.used.append(first)
        return first

    def doubt(self, span: Sequence[int], choices: Sequence[str], *, is_value: bool = False) -> None:
        """Notes words whose meaning the reader must choose."""
        self.doubts.append(Doubt(self.text(span), choices, is_value))
        self.doubted.update(() if is_value else span)

    def is_settled(self, span: range) -> bool:
        return self.text(span) in self._settled

    def settled_value(self, span: range) -> dict[Attribute, list[Any]]:
        """The value that the reader chose for these words, with its field."""
        name, _, said = self._settled.get(self.text(span), "").partition(": ")
        found = {each: each.values_named(said) for each in self.subject.attributes if said and each.name == name}
        return {each: values for each, values in found.items() if values}

    def is_strange(self, at: int) -> bool:
        """Whether a word is free, plainly written, and means nothing here."""
        return (
            at in self.free
            and self.word(at) not in (*STOPWORDS, "many", "much")
            and not (self.words[at].is_marked or self.is_known(at) or at in self.things or self.mention(at))
        )

    def of_kind(self, kind: str) -> list[Attribute]:
        """The rows' own fields of a kind, such as "money". Nested ones count only if there are no others."""
        found = [each for each in self.subject.attributes if kind in each.kinds and not (each.is_parameter or each.via)]
        return [each for each in found if "." not in each.name] or found

    def of_dates(self) -> list[Attribute]:
        return [each for each in self.subject.attributes if each.type == "date" and not each.via]

    def main_quantities(self) -> list[Attribute]:
        """The figures that a total or an average of the rows themselves may be of."""
        return self.of_kind("money") or [each for each in self.subject.attributes if each.is_measure]

    def is_value(self, at: int) -> bool:
        """Whether a word is one of a field's few values."""
        return at in self.free and any(self.meanings[at] in each.values for each in self.subject.attributes)

    def people(self) -> list[Attribute]:
        """The fields that "who" may ask for."""
        named = [each for each in self.subject.attributes if each.is_name and each.words[1:] and not each.identifies]
        nouns = {name[-1] for each in senses("person") if each.role == "thing" for name in each.names}
        people = [*self.of_kind("person"), *(each for each in self.references() if each.core & nouns)]
        return list(dict.fromkeys(people)) or [each for each in named if not each.parent] or self.references()

    def references(self) -> list[Attribute]:
        return [each for each in self.subject.attributes if each.refers]

    def main_dates(self) -> list[Attribute]:
        """The dates that may be when a row came to be."""
        dates = [each for each in self.of_dates() if "." not in each.name]
        nouns = {word for noun in self.subject.nouns for word in noun}
        own = [each for each in dates if each.core <= nouns or each.words in (["date"], ["timestamp"])]
        plain = [each for each in dates if "deadline" not in each.kinds and "updated" not in each.kinds]
        years = [each for each in self.subject.attributes if each.holds_years and "." not in each.name]
        return own or self.of_kind("created") or plain or years
