"""The named features of a reply: its own form, and how it fits the question."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from quoth.conversation.replies.similarity import family, similarity
from quoth.language.terms import STOPWORDS, stem, terms
from quoth.models.encoders.bert import Floats
from quoth.models.messages import below, ngrams, pairs, plain_tokens

MARKED = 0.04
"""A number of an embedding is a feature if it is this far from 0, as about two in five are."""

Embed = Callable[[Sequence[str]], Floats]

_UNREAD = re.compile(r'[-_/;"“”`\n]')
_STOPS = {"?", ".", "!", ",", ":", "..."}
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'d": " would"}
_CONTRACTIONS |= {"'m": " am", "'re": " are", "'ll": " will", "'ve": " have", "let's": "let us", "'s": " is"}
_CONTRACTED = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_BARE_NOT = re.compile(r"\b(do|does|did|is|are|was|ca|wo|would|could|should|have|has)nt\b")
_MASHED = re.compile(r"[b-df-hj-np-tv-xz]{6}|([a-z])\1{3}|qwer|asdf|sdfg|dfgh|hjkl|zxcv|fdsa")
_ASKING = ("what", "which", "when", "where", "who", "why", "how", "tell", "describe")
_AUXILIARIES = "am is are was were do does did have has had can could will would shall should may might"


@dataclass(frozen=True)
class Features:
    """A reply's features: those of its own form, and those of how it fits the question."""

    form: set[str]
    fit: set[str]


def read(question: str, reply: str, topic: str, classes: Mapping[str, str], embed: Embed | None) -> Features:
    found = Features(_form(question, reply, classes), _fit(question, reply, topic, classes))
    if embed:
        asked, said, about = embed([question, reply, topic or question])
        found.form.update(f"#{at}{'+' if value > 0 else '-'}" for at, value in enumerate(said) if abs(value) > MARKED)
        near = [f"embedded>{step}" for step in range(0, 48, 3) if asked @ said * 100 > step]
        near += [f"embedded topic>{step}" for step in range(5, 40, 5) if about @ said * 100 > step]
        found.fit.update(near, (f"{_mood(question)} {name}" for name in near))
    return found


def _mood(question: str) -> str:
    return "closed" if asks_for(question) == "whether" else "open"


def tokens(text: str) -> list[str]:
    """The words and stops of a text, with contractions spelt out and compounds split."""
    plain = _BARE_NOT.sub(r"\1n't", _UNREAD.sub(" ", text).lower().replace("’", "'"))
    return plain_tokens(_CONTRACTED.sub(lambda match: _CONTRACTIONS[match[0]], plain))


def asks_for(question: str) -> str:
    """The word that opens the question, such as "when". It is "whether" if a yes or a no would do."""
    said = tokens(question)
    for before, word in pairwise([".", *said]):
        if before in _STOPS and word in _ASKING:
            return word
        if before in _STOPS and word in _AUXILIARIES.split():
            return "tell" if {"tell", "describe"}.intersection(said) else "whether"
    return next((word for word in said if word in _ASKING), "whether" if "?" in said else "tell")


def _form(question: str, reply: str, classes: Mapping[str, str]) -> set[str]:
    """N-grams of the reply's words and of their classes. Q is a word of the question's, W another, X an unknown one."""
    said = tokens(reply)
    asks = "?" in said
    while said and said[-1] in (".", "!"):
        said.pop()
    echoed = set(terms(question))
    stems = [stem(word) for word in said]
    tags = [classes.get(word) or _mask(word, echoed) for word in said]
    kept = [tag if tag in ("Q", "W", "N", "X") else word for word, tag in zip(stems, tags, strict=True)]
    names = {*stems, *ngrams(kept, tags), *(f"{a} {b}" for a, b in pairwise(stems))}
    for view in (kept, tags):
        run = [b for a, b in pairwise(["^", *view, "$"]) if a != b]
        names.update(f">{a} {b}" for stop, a, b in zip([".", *run], run, run[1:], strict=False) if stop in _STOPS)
    names.update(f"~{family(word)}" for word, tag in zip(stems, tags, strict=True) if tag == "W")
    present = {tag for tag in tags if tag.isupper() or tag == "?"}
    content = sum(tag in ("Q", "W", "N") for tag in tags)
    names |= pairs(present) | below("content", content, (1, 2, 3, 5)) | below("length", len(said), (2, 3, 5, 8, 12))
    names.update(f"content<{bound}?" for bound in (1, 2, 3) if asks and tags.count("W") < bound)
    # "Not really" answers a question that takes a yes or a no, and hardly any other.
    mood = _mood(question)
    names |= {mood, *(f"{mood} {name}" for name in names if name in present or name.startswith("content<"))}
    # A question after a statement is an aside, and leaves the statement standing.
    first_stop = next((at for at, word in enumerate(said) if word in (".", "!", "?")), len(said))
    if asks and said[first_stop : first_stop + 1] != ["?"]:
        names.add("aside" if {"Q", "W", "N", "POLAR"}.intersection(tags[:first_stop]) else "lead-in")
    return names


def _fit(question: str, reply: str, topic: str, classes: Mapping[str, str]) -> set[str]:
    """The signs that a statement bears on the question. Its topic words are left out, as no topic is a tangent."""
    wanted, mood, said, echoed = asks_for(question), _mood(question), tokens(reply), set(terms(question))
    near, around = similarity(question, reply), similarity(f"{question} {topic}", reply)
    tags = [classes.get(word) or _mask(word, echoed) for word in said]
    measures = {
        *(f"whole>{step}" for step in range(0, 50, 5) if near.whole * 100 > step),
        *(f"closest>{step}" for step in range(10, 55, 5) if near.closest * 100 > step),
        *(f"topic>{step}" for step in range(5, 45, 10) if around.whole * 100 > step),
        *(f"says>{step}" for step in (0.2, 0.5, 1, 1.5, 2.5, 4) if near.says > step),
    }
    marks = {tag for tag in tags if tag.isupper() and tag != "W"} | {f"^{tag}" for tag in tags[:1]}
    marks |= {"?"}.intersection(said)
    names = {mood, *measures, *marks, *(f"{mood} {name}" for name in measures | marks)}
    return names | {f"{wanted} {mark}" for mark in marks & {"N", "TIME", "BECAUSE"}}


def _mask(word: str, echoed: set[str]) -> str:
    if word in STOPWORDS or not any(map(str.isalnum, word)):
        return word
    if any(map(str.isdigit, word)):
        return "N"
    if _MASHED.search(word):
        return "MASHED"
    return "Q" if stem(word) in echoed else "X" if family(stem(word)) is None else "W"
