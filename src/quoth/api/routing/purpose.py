"""Does a message ask for a change, for live data, or how things work?

Three linear models read its form, with topic words masked. The catalog adds the things that it lists, and the verbs
that only its writes use, such as "merge". `python -m training.fit_changes` writes data/changes.json.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from quoth.language.terms import stem
from quoth.language.tokens import Token, name_words, tokenize
from quoth.models.messages import load_classifier, ngrams, pairs
from quoth.sources.api import Operation

Purpose = Literal["change", "data", "docs"]
PURPOSES: tuple[Purpose, ...] = ("change", "data", "docs")

_BREAKS = {"?", ".", "!", ",", ";", ":", "AND"}
_LEAD_IN = {"PLEASE", "CAN", "YOU", "I", "WANT", "TO", "OK", "MIND"}
_OBJECTS = {"THE", "A", "MY", "IT", "ALL", "SOME", "NAME", "ID"}
_ANCHORS = ("NAME", "ID", "MY", "NOW", "DATE")
_PLURAL = re.compile("[^isu]s$")


@dataclass(frozen=True)
class ApiWords:
    """The words that tie a message to an API."""

    verbs: frozenset[str] = frozenset()
    """The words that open the summary of a write, and of no read."""
    things: frozenset[str] = frozenset()
    """The stems of the words that end the paths of reads."""

    @classmethod
    def of(cls, operations: Sequence[Operation]) -> Self:
        openers = [(each.is_read, word) for each in operations for word in name_words(each.summary)[:1]]
        verbs = {word for is_read, word in openers if not is_read} - {word for is_read, word in openers if is_read}
        things = (word for each in operations if each.is_read for word in name_words("".join(each.literals[-1:]))[-1:])
        return cls(frozenset(re.sub("(?<!s)s$", "", verb) for verb in verbs), frozenset(map(stem, things)))


NO_API = ApiWords()


def read_purpose(question: str, api: ApiWords = NO_API) -> dict[Purpose, float]:
    """The chance of each purpose. They sum to 1."""
    model = load_classifier("changes.json")
    chances = model.probabilities(features(question, model.classes, api))
    return {purpose: (chances[purpose] + 1e-9) / (sum(chances.values()) + 3e-9) for purpose in PURPOSES}


def features(question: str, classes: Mapping[str, str], api: ApiWords) -> set[str]:
    """N-grams of the words and of their classes, how each clause opens, and what ties it to particular things."""
    found = tokenize(question.replace("...", "."))
    tokens = [token for token in found if token.kind != "mark" or token.text in _BREAKS or token.text in classes]
    tags = [_tag(token, at, classes, api.verbs) for at, token in enumerate(tokens)]
    if tags[:1] == ["API"] and set(tags[1:2]) & _OBJECTS:
        tags[0] = "CHANGE"  # Before an object, "request", "call" and "route" are verbs.
    # Which verb of change it is doesn't matter, and most of them are in few examples.
    words = [
        token.folded if token.folded in classes and tag not in ("CHANGE", "NAME", "TERM") else tag
        for token, tag in zip(tokens, tags, strict=True)
    ]
    names = {*ngrams(words, tags), *_openings(words, tags), *pairs(set(tags) - _BREAKS)}
    # What ties a question to the present state of particular things, however far it stands from the opening.
    anchors = [tag for tag in _ANCHORS if tag in tags]
    anchors += ["THING"] if any(stem(token.folded) in api.things for token in tokens) else []
    general = "general" if {"API", "WORKS", "TECH"} & set(tags) else "plain"
    openings = ("", *tags[:1], " ".join(words[:2]))
    names.update(f"{opening}+{tag}+{general}" for tag in anchors or ["none"] for opening in openings)
    # A final mark says more about who typed the message than about what it asks.
    return {name for name in names if not re.search(r"[?.!]( \$)?$|\$$", name)}


def _tag(token: Token, at: int, classes: Mapping[str, str], verbs: Collection[str]) -> str:
    word = token.folded
    if token.kind in ("code", "quoted"):
        return "TERM" if token.kind == "code" else "ID" if re.search(r"[\d#@/]", word) else "NAME"
    if word in _BREAKS:
        return word
    if word in classes:
        return classes[word]
    if word in verbs or (word.startswith(("un", "re")) and (word[2:] in verbs or classes.get(word[2:]) == "CHANGE")):
        return "CHANGE"
    if word[0] == "/":
        return "TERM"
    if word.isalpha() and f"{token.text}{token.clitic}".isupper() and len(word) > 1:
        return "W"  # An abbreviation, such as PR or SKU, is a noun and no name.
    if token.is_id:
        return "ID"
    if at > 0 and token.text[0].isupper():
        return "NAME"
    if word.endswith("ing") and "CHANGE" in map(classes.get, (word[:-3], word[:-4], f"{word[:-3]}e")):
        return "CHANGING"
    return "ED" if word.endswith("ed") else "ING" if word.endswith("ing") else "WS" if _PLURAL.search(word) else "W"


def _openings(words: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
    """How each clause opens once its courtesies are passed, and what follows that opening at any distance."""
    breaks = [at for at, tag in enumerate(tags) if tag in _BREAKS]
    for start, end in zip([0, *(at + 1 for at in breaks)], [*breaks, len(tags)], strict=True):
        if (at := next((at for at in range(start, end) if tags[at] not in _LEAD_IN), None)) is None:
            continue
        # "Can I delete it?" asks what is possible; "Can you delete it?" and "I want to delete it" ask for it.
        lead = tags[start:at]
        mood = "wish" if "WANT" in lead and "TO" not in lead else "may" if "I" in lead and "WANT" not in lead else ""
        for opening in (f"{'asked' if 'HOW' in tags[:start] else mood}>{view[at]}" for view in (words, tags)):
            yield from (opening, f"{opening} {' '.join(tags[at + 1 : end][:1])}", f"{opening} {bool(start)}")
            yield from (f"{opening}+{tag}" for tag in tags[at + 1 : end])
