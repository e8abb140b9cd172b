"""Reading a reply for what it plainly says: a command, a choice, a number or a date."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from datetime import date

from quoth.core.pending import Pending
from quoth.core.strings import Strings, shipped
from quoth.language.terms import STOPWORDS, terms, words

_CLAUSE = re.compile(r"[,;:!?\n]|\.(?!\w)| [-–—] | but ")
_NEGATED = re.compile(
    r"\b(?:not|no|never|without|except|neither|nor|cannot"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|[cw]ould|should|must|need)nt)\b"
)
"""For a `key`, which has no apostrophes."""
_NUMBER = re.compile(r"(?<![\w.,-])-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?(?!\w|[.,-][0-9])")
_EMAIL = re.compile(r"(?<![\w.+'%-])\w[\w.+'%-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,63}")
_DATE = re.compile(r"(?<![0-9])([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})(?![0-9])")
_AROUND = "\"'“”‘’`()[]<>#.,;:!?"


def key(text: str) -> str:
    """The text without case, spacing or punctuation, for comparing spellings. C, C# and C++ stay apart."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(re.findall(r"[^\W_]+[+#]*|[👍👎]", plain)) or plain.strip()


class ReplyParser:
    """Reads commands and values from a reply by rule, with the phrases of the `reply` strings."""

    def __init__(self, strings: Strings) -> None:
        self._strings = strings.areas["reply"]

    def _phrases(self, name: str) -> set[str]:
        listed = f"{shipped()['reply'][f'{name}_words']}|{self._strings[f'{name}_words']}|{self._strings.get(name, '')}"
        return set(filter(None, map(key, listed.split("|"))))

    def says(self, reply: str, name: str) -> bool:
        """Whether the reply is one of the phrases in the string `NAME_words`, give or take a "please"."""
        fillers, phrases = self._phrases("filler"), self._phrases(name)
        return key(reply) in phrases or " ".join(word for word in key(reply).split() if word not in fillers) in phrases

    def topic_terms(self, reply: str) -> set[str]:
        """The reply's terms, without those by which one points at a choice, as in "I mean the one about keys"."""
        return set(terms(reply)) - set(terms(" ".join(self._phrases("pointing") | self._phrases("filler"))))

    def to_change(self, reply: str, labels: Collection[str]) -> str | None:
        """The label that the reply asks to change, as in "change the error"."""
        verb, _, rest = key(reply).partition(" ")
        if verb not in self._phrases("changing") or not (said := self.topic_terms(rest)):
            return None
        exact = [label for label in labels if said == self.topic_terms(label)]
        return _single(exact or [label for label in labels if said <= self.topic_terms(label)])

    def bare_value(self, reply: str, pending: Pending) -> str | None:
        """The value, if the reply is that and nothing else. Such a reply needs no judging."""
        if pending.choices:
            return self._picked(reply, pending)
        word = reply.strip(_AROUND)
        if len(reply.split()) > 1 or "?" in reply or word.lower() in STOPWORDS or not self.topic_terms(word):
            return None
        if pending.expects == "text":
            return reply if pending.kind == "parameter" else None
        return self.value_in(reply, pending) if pending.expects != "id" or re.search(r"\d", word) else None

    def value_in(self, reply: str, pending: Pending) -> str | None:
        """The one value that a longer reply holds."""
        if pending.expects == "yes_no":
            return self._yes_or_no(reply, pending.choices)
        if pending.choices:
            return _named(reply, pending.choices)
        if pending.expects == "text":
            return reply
        readers: dict[str, Callable[[str], list[str]]] = {
            "number": self._numbers,
            "email": _EMAIL.findall,
            "date": _dates,
            "id": _ids,
        }
        return _single(readers[pending.expects](reply))

    def _picked(self, reply: str, pending: Pending) -> str | None:
        choices = pending.choices
        if reply in choices:
            return reply
        if same := _single([choice for choice in choices if key(choice) == key(reply)]):
            return same
        if pending.expects == "yes_no":
            return self._polar(reply, choices)
        said = self.topic_terms(reply)
        if not any(choice[:1].isdigit() for choice in choices):
            for at, (choice, ordinal) in enumerate(zip(choices, self._strings["ordinals"].split("|"), strict=False), 1):
                if said in ({str(at)}, set(terms(ordinal))):
                    return choice
        if not said or _NEGATED.search(key(reply)) or "?" in reply or key(reply).split()[0] in self._phrases("asking"):
            return None
        return _single([choice for choice in choices if said <= set(terms(choice))])

    def _polar(self, text: str, choices: Sequence[str]) -> str | None:
        return _single([choice for name, choice in zip(("yes", "no"), choices, strict=True) if self.says(text, name)])

    def _yes_or_no(self, reply: str, choices: Sequence[str]) -> str | None:
        """A clause that is a yes or a no. What a reply means without one is for the classifier to read."""
        clauses = _CLAUSE.split(reply.lower())
        return _single([choice for clause in clauses if (choice := self._polar(clause, choices))])

    def _numbers(self, reply: str) -> list[str]:
        if found := _NUMBER.findall(reply):
            return [number.replace(",", "") for number in found]
        names = self._strings["numbers"].lower().split("|")
        said = words(reply)
        larger = re.search(r"(?:teen|ty|hundred|thousand|million|dozen|half)\b", reply.lower())
        return [] if larger else [str(names.index(word)) for word in said if word in names]


def _single(found: Sequence[str]) -> str | None:
    return found[0] if len(set(found)) == 1 else None


def _named(reply: str, choices: Sequence[str]) -> str | None:
    """The choice that the reply spells out and doesn't deny. "Pro Plus" wins over "Pro"."""
    found = []
    for clause in _CLAUSE.split(reply.lower()):
        for choice in choices:
            before, there, _ = f" {key(clause)} ".partition(f" {key(choice)} ")
            if there and not _NEGATED.search(before):
                found.append(choice)
    spelled = {one: f" {key(one)} " for one in found}
    return _single(
        [one for one in found if not any(one != other and spelled[one] in spelled[other] for other in found)]
    )


def _dates(reply: str) -> list[str]:
    try:
        return [date(*map(int, parts)).isoformat() for parts in _DATE.findall(reply)]
    except ValueError:
        return []


def _ids(reply: str) -> list[str]:
    said = [word for word in (word.strip(_AROUND) for word in reply.split()) if word]
    return said if len(said) == 1 else [word for word in said if re.search(r"\d", word)]
