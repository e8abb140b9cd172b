"""A field of an operation's rows as a question sees it: its words, its kind and its values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, Literal

from quoth.api.query.reading.words import VOCABULARY
from quoth.api.query.rows import KEYS, NAMES
from quoth.language.terms import STOPWORDS, fold, stem
from quoth.language.tokens import name_words
from quoth.language.units import UNITS, Unit

Type = Literal["number", "date", "boolean", "text"]
_DEGREES = ("most", "least", "gt", "ge", "lt", "le")
FIELDS = {role: frozenset(said.split()) for role, said in VOCABULARY["fields"].items()}
KINDS = {
    kind: {role: frozenset(said.get(role, "").split()) for role in ("types", "names", "said", *_DEGREES)}
    for kind, said in VOCABULARY["kinds"].items()
}
_SYNONYMS = {stem(word): stem(group.split()[0]) for group in VOCABULARY["synonyms"] for word in group.split()}
CODE = re.compile(r"(?:^|[\s(`'\"])([\w-]{1,12})[`'\"]?\s?(?:=|:|means|\(|[-–] )\s?([A-Za-z][\w /-]{1,40})")
"""A code and its meaning in a description: "1 = low"."""
_GROUP = re.compile(
    r"((?:[\w-]+(?:, and |, or |, | and | or ))+[\w-]+) (?:are|count as|mean) ([a-z ]{3,30})(?=[.;,]|$)"
)
"""A description's name for several codes together: "NEW and HELD are unresolved"."""
_NOT_IN_CENTS = re.compile(r"\b(?:not|than|instead of|and)(?: in)? (?:cents|pence)", re.IGNORECASE)
"""Hundredths that are named as what a figure is not in, or as its fraction: "dollars and cents"."""
_PERCENT = re.compile(r"%|\bper ?cent|\bpct\b", re.IGNORECASE)
LONGEST_VALUE = 10
"""In words."""
FEW_VALUES = 30


@lru_cache(4096)
def meaning(word: str) -> str:
    """One key for a word's forms and synonyms."""
    return _SYNONYMS.get(own := stem(word), own)


def spelling(text: str) -> str:
    """One key for the ways to write a value: in_progress, In progress."""
    return " ".join(re.findall(r"[^\W_]+|(?<=\w)[+#]+|(?<=\w)-$", fold(text).lower()))


@cache
def countries() -> dict[str, list[str]]:
    """The names of the countries, by their ISO 3166 codes."""
    lines = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8").splitlines()
    table = dict(line.split("\t")[:2] for line in lines if line and not line.startswith("#"))
    names = {code: [name.replace("&", "and")] for code, name in table.items()}
    names["GB"] = re.findall(r"\w+", table["GB"])
    return {code: [*said, *VOCABULARY["countries"].get(code, ())] for code, said in names.items()}


@dataclass(eq=False)
class Attribute:
    """A field of the rows, or a filter of the operation that no field shows."""

    name: str
    type: Type
    description: str = ""
    choices: Sequence[Any] = ()
    cells: Sequence[Any] = ()
    """Its value in each row that was fetched."""
    is_parameter: bool = False
    aliases: Sequence[tuple[str, Any]] = ()
    """The names of the things that its ids stand for."""
    is_key: bool = False
    """Whether it is the rows' own key, under the name of their thing."""
    has_cents: bool = True
    """False where the rows have a currency whose minor unit is no hundredth, as the yen."""
    names_the_row: bool = False
    """Whether it is the first of the rows' names."""
    is_reference: bool = False
    """Whether it holds the id of another thing, though its name doesn't say so."""
    stands_for: str = ""
    """The noun of the things that it refers to, where its name doesn't have it."""
    via: "Attribute | None" = None
    """For a field of a related thing, the one that holds that thing's id."""

    @cached_property
    def words(self) -> list[str]:
        return name_words(self.name.rpartition(".")[2])

    @cached_property
    def meanings(self) -> frozenset[str]:
        return frozenset(map(meaning, name_words(f"{self.name} {self.stands_for}")))

    @cached_property
    def core(self) -> frozenset[str]:
        """The meanings of the words that say most in its name. Of `author.name`, that is the author."""
        if self.stands_for:
            return frozenset({meaning(self.stands_for)})
        words = name_words(self.name) if self.words[-1:] == ["id"] or self.is_name else self.words
        optional = FIELDS["optional"] | (set(NAMES) if len(words) > 1 else set())
        optional |= FIELDS["keys"] if self.refers else frozenset()
        return frozenset(map(meaning, [word for word in words if word not in optional] or words))

    @cached_property
    def head(self) -> str:
        """The meaning of the last of those words."""
        return next((word for word in map(meaning, name_words(self.name)[::-1]) if word in self.core), "")

    @cached_property
    def described(self) -> frozenset[str]:
        """The meanings of the words that open its description."""
        opening = re.split(
            r"[.;:(]|\S+ ?=|\b(?:unless|if|when|not|without|except|excluding)\b", self.description, flags=re.I
        )
        return frozenset(meaning(word) for word in name_words(opening[0][:120]) if word not in STOPWORDS)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return self.meanings | self.described

    @cached_property
    def parent(self) -> frozenset[str]:
        """The meanings of the words before its own name, as the author of `author.name`."""
        return frozenset(map(meaning, name_words(self.name.rpartition(".")[0])))

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of data/reading.toml that it is of, such as "money". A rate in percent is no money."""
        is_money = bool(self.currency) or self.is_in_cents
        named = set(name_words(self.name) if self.is_name else self.words)
        found = {kind for kind, said in KINDS.items() if named & said["names"]}
        if is_money:
            found.add("money")
        elif _PERCENT.search(f"{' '.join(self.words)} {self.description}"):
            found.discard("money")
        return frozenset(kind for kind in found if self.type in KINDS[kind]["types"])

    @cached_property
    def unit(self) -> Unit | None:
        """What it is measured in, by its name or by an "in minutes" of its description."""
        own = self.words[: self.words.index("per")] if "per" in self.words else self.words
        said = [*own[-1:], *re.findall(r"\bin (\w+)", self.description.lower())]
        return next((UNITS[word] for word in said if word in UNITS), None)

    def measures(self, unit: Unit) -> bool:
        return self.unit is not None and self.unit.family == unit.family

    def is_called(self, word: str) -> bool:
        return self.core == {meaning(word)}

    def is_described_by(self, word: str) -> bool:
        """Whether its name, its description or its kind has a word, or a long one that starts alike."""
        is_akin = len(word) > 6 and any(len(own) > 6 and own[:6] == word[:6] for own in self.words)
        return is_akin or meaning(word) in self.vocabulary or any(word in KINDS[kind]["said"] for kind in self.kinds)

    @cached_property
    def has_gaps(self) -> bool:
        return any(cell in (None, "", []) for cell in self.cells)

    @cached_property
    def identifies(self) -> bool:
        """Whether it tells one row from the others, as a name or a serial number does."""
        is_unique = len(self.seen) == len(self.cells) > FEW_VALUES and self.type == "text" and not self.is_list
        is_own_name = self.is_name and len(self.seen) == len(self.cells) > (0 if self.names_the_row else FEW_VALUES / 3)
        return "." not in self.name and (self.name in (*KEYS, *NAMES) or is_unique or self.is_key or is_own_name)

    @cached_property
    def currency(self) -> str:
        said = re.search(r"\b(usd|eur|gbp|jpy|chf|cad|aud|inr)\b", " ".join([*self.words, self.description.lower()]))
        return said[1] if said else ""

    @cached_property
    def is_in_cents(self) -> bool:
        """Whether its name or its description says that it holds money in hundredths."""
        described = name_words(_NOT_IN_CENTS.sub("", re.sub("minor units?", "cents", self.description)))
        said = {*self.words[-1:], *described} - {"minor"}
        if not self.has_cents or self.currency in FIELDS["no_cents"]:
            return False
        return self.type == "number" and (self.words[-1:] == ["minor"] or bool(FIELDS["minor_units"] & said))

    @cached_property
    def holds_years(self) -> bool:
        is_named = self.type == "number" and not {"year", "yr"}.isdisjoint(self.words)
        return is_named and all(isinstance(each, int) and 999 < each < 3000 for each in self.seen)

    @property
    def is_measure(self) -> bool:
        """Whether it can be added up or averaged over the rows."""
        return self.is_quantity and not (self.via or self.holds_years)

    @property
    def is_id(self) -> bool:
        return self.name in KEYS or self.words[-1:] in (["id"], ["ids"]) or self.is_key or self.is_reference

    @property
    def refers(self) -> bool:
        """Whether it holds the id of another thing."""
        return self.is_reference or (self.is_id and len(self.words) > 1 and not self.is_key)

    @property
    def is_name(self) -> bool:
        return self.name.rpartition(".")[2] in NAMES or self.words[-1:] == ["name"]

    @property
    def is_list(self) -> bool:
        return any(isinstance(cell, list) for cell in self.cells)

    @property
    def is_quantity(self) -> bool:
        return self.type == "number" and not (
            self.is_id or self.is_parameter or (self.explained and "code" in self.words)
        )

    @cached_property
    def explained(self) -> list[tuple[str, Any]]:
        """What its description says that each code means, as in "1 = low, 2 = high"."""
        codes = {str(each): each for each in self.seen[:FEW_VALUES]}
        found = [(said.strip(), codes[code]) for code, said in CODE.findall(self.description) if code in codes]
        return found if len(found) > 1 else []

    @cached_property
    def seen(self) -> list[Any]:
        """Its choices, and the values in the rows."""
        items = (item for cell in self.cells for item in (cell if isinstance(cell, list) else [cell]))
        return [each for each in dict.fromkeys([*self.choices, *items]) if each not in (None, "")]

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Its values, by each spelling that a question may give them."""
        found: dict[str, list[Any]] = {}
        for said, value in self._spellings():
            if (key := spelling(said)) and value not in found.setdefault(key, []):
                found[key].append(value)
        return found

    def values_named(self, said: str) -> list[Any]:
        """The values that a choice such as `open` or `not closed` stands for."""
        if own := [each for each in self.seen if str(each) == said] or self.values.get(spelling(said), []):
            return own
        denied = self.values_named(said.removeprefix("not ")) if said.startswith("not ") else []
        return [each for each in self.seen if denied and each not in denied]

    def name_of(self, value: Any) -> str:
        return next((name for name, key in self.aliases if key == value), str(value))

    def set_aliases(self, aliases: Sequence[tuple[str, Any]]) -> None:
        self.aliases = aliases
        vars(self).pop("values", None)

    def _spellings(self) -> Iterator[tuple[str, Any]]:
        """Each way to say a value, with that value: as it is, by its name, by its meaning or by its group."""
        texts = [each for each in self.seen if isinstance(each, str) and len(each) <= 120 and self.type == "text"]
        yield from ((each, each) for each in texts)
        yield from self.aliases
        if len(texts) <= FEW_VALUES and not self.is_name:
            yield from ((" ".join(map(meaning, name_words(each))), each) for each in texts if len(each) > 3)
        codes = {str(each): each for each in self.seen[:FEW_VALUES]}
        for members, said in _GROUP.findall(self.description.replace("`", "")):
            named = re.split(", and |, or |, | and | or ", members)
            if codes.keys() >= set(named) and spelling(said) not in map(spelling, codes):
                yield from ((said, codes[each]) for each in named)
        for said, code in self.explained:
            yield from ((said, code), (" ".join(map(meaning, name_words(said))), code))
        if texts and meaning("country") in self.meanings | self.described and all(len(each) == 2 for each in texts):
            for code, names in countries().items():
                yield from ((name, code if texts[0].isupper() else code.lower()) for name in names)
