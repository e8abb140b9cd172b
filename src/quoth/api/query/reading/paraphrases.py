"""Puts the words of a question that could not be placed into an operation's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from quoth.api.query.reading.attribute import FEW_VALUES, Attribute, meaning, spelling
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.thesaurus import Sense, senses
from quoth.api.query.reading.words import QuestionWord, listed, spans
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words

LONGEST_PHRASE = 4
_DOER = re.compile(r"(\w{4,})(?:ist|er|or)s?")


@dataclass(frozen=True)
class Paraphrase:
    """What some of a question's words may stand for."""

    span: range
    said: str
    meant: str
    """The rows' noun, a field, or a value as in `state: open`. Empty if the words narrow nothing."""
    is_noun: bool = False
    is_denied: bool = False

    @property
    def label(self) -> str:
        return f"not {self.meant}" if self.is_denied else self.meant

    @property
    def words(self) -> list[QuestionWord]:
        """What takes the place of the words."""
        if self.is_noun:
            is_one = not QuestionWord(self.said).is_plural
            return [QuestionWord(self.meant.removesuffix("s") if is_one else self.meant)]
        own = [QuestionWord(self.said)] if self.meant else []
        return [QuestionWord("not"), *own] if self.is_denied else own


def paraphrases(words: Sequence[QuestionWord], places: frozenset[int], subject: Subject) -> list[Paraphrase]:
    """The paraphrases of each run of plain words that holds one of the places, the longest first."""
    found: list[Paraphrase] = []
    for span in spans(len(words), LONGEST_PHRASE):
        if not places.isdisjoint(span) and not (any(words[at].is_marked for at in span) or _is_imperative(words, span)):
            found += dict.fromkeys(_of_phrase(span, " ".join(words[at].text for at in span), words, subject))
    # Words that may name a value are not to be passed over.
    valued = {at for each in found if ": " in each.meant for at in each.span}
    return [each for each in found if each.meant or valued.isdisjoint(each.span)]


def _is_imperative(words: Sequence[QuestionWord], span: range) -> bool:
    """Whether a word opens the message and has an object, as "put" has in "put Ana on it": it may ask for a change."""
    is_first = all(word.lower in ("please", "can", "could", "you") for word in words[: span.start])
    has_object = any(word.is_marked or word.lower == "the" for word in words[span.stop : span.stop + 1])
    return is_first and has_object and len(span) == 1 and not words[span.start].is_plural


def _of_phrase(span: range, said: str, words: Sequence[QuestionWord], subject: Subject) -> Iterator[Paraphrase]:
    """What one run of words may stand for: the rows, nothing, a field or a value."""
    is_anothers = stem(said.lower()) in subject.other_things
    leads_on = any(word.lower not in listed("filler") for word in words[span.stop :]) or any(
        word.is_marked or word.lower in ("much", "who", "where") for word in words[: span.start]
    )
    noun = Paraphrase(span, said, subject.noun, is_noun=True)
    if meaning(said.lower()) in subject.described_as and not is_anothers:
        yield noun
    for sense in senses(said):
        is_own = subject.is_called(sense.names)
        narrows_nothing = {"idle": True, "verb": is_own, "link": leads_on}.get(sense.role)
        if narrows_nothing and not (is_anothers or _may_describe(words, span, sense, subject)):
            yield Paraphrase(span, said, "")
        if not is_anothers and is_own and (sense.role == "thing" or (sense.role == "verb" and not _is_light(said))):
            yield noun
        if not is_anothers or sense.role in ("thing", "field"):
            for each in subject.attributes:
                for meant in _meant(sense, each):
                    yield Paraphrase(span, said, meant, is_denied=sense.role == "opposite" and meant == each.name)
    if len(span) == 1 and not is_anothers:
        yield from (Paraphrase(span, said, meant) for each in subject.attributes for meant in _akin(said, each))


def _may_describe(words: Sequence[QuestionWord], span: range, sense: Sense, subject: Subject) -> bool:
    """Whether words stand where an adjective would, as in "used cars" and "shows that are live in Leeds"."""
    nouns = takewhile(lambda word: word.lower not in STOPWORDS, words[span.stop :])
    is_before_noun = any(word.is_plural or subject.is_called({(meaning(word.lower),)}) for word in nouns)
    is_before_noun &= not any(word.is_plural or word.lower == "we" for word in words[: span.start])
    follows_be = span.start > 0 and words[span.start - 1].lower in listed("be")
    return len(span) == 1 and (is_before_noun or (follows_be and sense.role == "link"))


def _is_light(verb: str) -> bool:
    """Whether a verb says too little to stand for the rows, as "make" does."""
    return verb.lower() in listed("filler") | listed("made") or any(each.role == "link" for each in senses(verb))


def _meant(sense: Sense, attribute: Attribute) -> Iterator[str]:
    """The field or the values of it that a sense names."""
    names = [{word for word in name if word not in STOPWORDS} for name in sense.names]
    is_named = any(attribute.core <= name <= attribute.meanings for name in names)
    if sense.role in ("value", "opposite"):
        if is_named and (attribute.type == "boolean" or (attribute.type == "date" and attribute.has_gaps)):
            yield attribute.name
        keys = (key for key in attribute.values if len(attribute.seen) <= FEW_VALUES and not attribute.is_name)
        fitting = {str(attribute.values[key]): key for key in keys if tuple(map(meaning, key.split())) in sense.names}
        denial = "not " if sense.role == "opposite" else ""
        if not (denial and attribute.is_list):
            yield from (f"{attribute.name}: {denial}{_shown(attribute, key)}" for key in fitting.values())
    elif sense.role == "thing" and is_named and not attribute.is_key:
        yield attribute.name
    elif sense.role == "field":
        # A salary is an `annual_salary`, but an email is not `email_verified`.
        is_head = attribute.type != "boolean" and any(attribute.head in name <= attribute.meanings for name in names)
        if is_named or is_head:
            yield attribute.name


def _shown(attribute: Attribute, key: str) -> str:
    value, *others = attribute.values[key]
    return key if others else str(value)


def _akin(said: str, attribute: Attribute) -> Iterator[str]:
    """A flag by one word of its name, a field by the word that it shortens, or a value by its doer ("violinists")."""
    word = QuestionWord(said)
    is_denied = not {"no", "not", "non"}.isdisjoint(name_words(attribute.name))
    if attribute.type == "boolean" and meaning(word.lower) in attribute.core and not (word.is_plural or is_denied):
        yield attribute.name
    short = (own for own in attribute.words if 2 < len(own) < min(5, len(said) - 2) and not senses(own))
    if attribute.type != "boolean" and any(word.lower.startswith(own) for own in short):
        yield attribute.name
    if (doer := _DOER.fullmatch(word.lower)) and len(attribute.seen) <= FEW_VALUES and not attribute.is_name:
        named = (each for each in attribute.seen if spelling(str(each)) in (doer[1], f"{doer[1]}o", f"{doer[1]}e"))
        yield from (f"{attribute.name}: {each}" for each in named)
