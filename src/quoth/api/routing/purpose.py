"""Does a message ask for a change, for live data, or how things work?

Three linear models read its form, with topic words masked. The catalog adds the verbs that only its writes use, such as
"merge" or "refund". `python -m training.fit_changes` writes data/changes.json.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from quoth.language.tokens import Token, name_words, tokenize
from quoth.models.messages import load_classifier, ngrams
from quoth.sources.api import Operation

Purpose = Literal["change", "data", "docs"]
PURPOSES: tuple[Purpose, ...] = ("change", "data", "docs")

_BREAKS = {"?", ".", "!", ",", ";", ":", "AND"}
_LEAD_IN = {"PLEASE", "CAN", "YOU", "I", "WANT", "TO", "OK", "MIND"}
_OBJECTS = {"THE", "A", "MY", "IT", "ALL", "SOME", "NAME", "ID"}
_BEFORE_NOUN = {"ME", "THE", "A", "MY", "ALL", "SOME"}
_AWAY = {"off", "out", "back"}
_PAST = {"last", "ago", "yesterday", "since", "recently", "before", "after", "between"}
_ANCHORS = ("NAME", "ID", "MY", "NOW")


def write_verbs(operations: Sequence[Operation]) -> frozenset[str]:
    """The words that open the summary of a write, and of no read."""
    openers = [(each.is_read, word) for each in operations for word in name_words(each.summary)[:1]]
    verbs = {word for is_read, word in openers if not is_read} - {word for is_read, word in openers if is_read}
    return frozenset(re.sub("(?<!s)s$", "", verb) for verb in verbs)


def read_purpose(question: str, verbs: Collection[str] = ()) -> dict[Purpose, float]:
    """The chance of each purpose. They sum to 1."""
    model = load_classifier("changes.json")
    chances = model.probabilities(features(question, model.classes, verbs))
    return {purpose: (chances[purpose] + 1e-9) / (sum(chances.values()) + 3e-9) for purpose in PURPOSES}


def features(question: str, classes: Mapping[str, str], verbs: Collection[str] = ()) -> set[str]:
    """N-grams of the words and of their classes, how each clause opens, and what ties it to particular things."""
    found = tokenize(question.replace("...", "."))
    tokens = [token for token in found if token.kind != "mark" or token.text in _BREAKS]
    tags = [_tag(token, at, classes, verbs) for at, token in enumerate(tokens)]
    if tags[:1] == ["API"] and set(tags[1:2]) & _OBJECTS:
        tags[0] = "CHANGE"  # Before an object, "request", "call" and "route" are verbs.
    # Which verb of change it is doesn't matter, and most of them are in few examples.
    words = [
        token.folded if token.folded in classes and tag not in ("CHANGE", "NAME", "TERM") else tag
        for token, tag in zip(tokens, tags, strict=True)
    ]
    names = {*ngrams(words, tags), *_clauses(words, tags)}
    # What ties a question to the present state of particular things, however far it stands from the opening.
    anchors = [tag for tag in _ANCHORS if tag in tags]
    general = "general" if {"API", "WORKS"} & set(tags) else "plain"
    names.update(f"{opening}+{tag}+{general}" for tag in anchors or ["none"] for opening in ("", *tags[:1]))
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
    return "ED" if word.endswith("ed") else "W"


def _clauses(words: Sequence[str], tags: Sequence[str]) -> Iterator[str]:
    """How each clause opens once its courtesies are passed, and whether it is an order to change something."""
    asks = False
    for start in range(len(tags)):
        if start and tags[start - 1] not in _BREAKS:
            continue
        at = next((at for at in range(start, len(tags)) if tags[at] not in _LEAD_IN), len(tags))
        lead, opening = set(tags[start:at]), [*tags[at : at + 2], "", ""]
        # "Can I delete it?" asks what is possible; "Can you delete it?" and "I want to delete it" ask for it.
        mood = "may" if "I" in lead and "WANT" not in lead else "asked" if asks else "first" if not start else "later"
        if opening[0] and opening[0] not in _BREAKS:
            yield from (f"{mood}>{opening[0]}", f"{mood}>{words[at]}", f"{mood}>{opening[0]} {opening[1]}")
            if opening[0] in ("CHANGE", "MAKE") and mood in ("first", "later"):
                yield f"order>{opening[0]}"
                yield from (f"order>{opening[0]}+{tag}" for tag in _ANCHORS if tag in tags[at:])
            # A word that takes an object is a verb, and the verbs that only read are few and known.
            if opening[0] in ("CHANGE", "W") and opening[1] in _OBJECTS and mood in ("first", "later"):
                yield f"{mood}>verb"
            # "Give me" and "give details of" read, and "give Ana" doesn't.
            if words[at] == "give" and opening[1] not in _BEFORE_NOUN and words[at + 2 : at + 3] != ["of"]:
                yield "give>other"
            if not asks:
                end = next((end for end in range(at, len(tags)) if tags[end] in _BREAKS), len(tags))
                yield from _wish(words[start:end], tags[start:end], at - start)
        asks = asks or "HOW" in tags[start : at + 1]


def _wish(words: Sequence[str], tags: Sequence[str], at: int) -> Iterator[str]:
    """What follows a thing that is wanted: "get order 5" and "I want the orders placed by Ana" ask for the thing,
    and "get order 5 cancelled" for a new state of it. The clause opens at `at`."""
    if words[at] in ("get", "have") and "WANT" not in tags[:at] and tags[at + 1 : at + 2] != ["I"]:
        at += 1
    elif "WANT" not in tags[:at] or "TO" in tags[:at]:
        if "NOT ED" in " ".join(tags) and "WANT" not in tags:
            yield f"not done+{'ID' in tags}"
        return
    # Before its noun, a participle is an adjective.
    noun = next((at for at in range(at, len(tags)) if tags[at] not in {*_BEFORE_NOUN, "ED"}), len(tags))
    for here in range(noun + 1, len(tags)):
        if tags[here] in ("WHAT", "WHO", "NOT", "BE", "WAS") and tags[here - 1] != "TO":
            break
        # "Set" and "put" are their own participles.
        is_done = tags[here] == "ED" or (tags[here] == "CHANGE" and tags[here + 1 : here + 2] == ["TO"])
        if words[here] in _AWAY or (is_done and tags[here - 1] not in {*_BEFORE_NOUN, "OF", "I"}):
            rest = words[here + 1 :]
            selects = rest[:1] in (["by"], ["in"], ["on"], ["at"]) or _PAST.intersection(rest)
            yield "wish>which" if selects else "wish>state"
            return
    yield "wish>thing"
