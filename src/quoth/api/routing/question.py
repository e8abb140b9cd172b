"""Parts a question into what it asks about and the particular things that it names."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from quoth.language.tokens import tokenize

MAX_CHARACTERS = 1000
_OWN = re.compile(
    r"\b(?:my|mine|our|i|i['’](?:m|ve)|we)\b|(?<!tell )(?<!show )(?<!give )(?<!get )\bme\b", re.IGNORECASE
)
_FILLER = frozenset(
    {"please", "tell", "show", "give", "want", "know", "need", "like", "get", "many", "much", "see", "look"}
)


@dataclass(frozen=True)
class Question:
    """A question as routing reads it."""

    text: str
    topic: str
    """Without the names, the ids and the words of asking."""
    names: tuple[str, ...]
    """What is quoted, or capitalised within a sentence."""
    ids: tuple[str, ...]
    """Tokens such as #12, BA0001 or acme/site."""
    is_personal: bool

    @property
    def has_pair(self) -> bool:
        """Whether an id has two parts, as for /repos/{owner}/{repo}."""
        return any("/" in each.strip("/") for each in self.ids)

    @property
    def values(self) -> int:
        """How many placeholders it could fill."""
        return len(self.names) + len(self.ids) + self.has_pair


def read_question(text: str, is_known: Callable[[str], bool] = lambda _: True) -> Question:
    """Reads a question for routing. `is_known` tells the API's own words, which are no names even with a capital."""
    text = " ".join(text[:MAX_CHARACTERS].split()).encode(errors="replace").decode()
    tokens = tokenize(text, split_unspaced=False)
    names = [token.text for token in tokens if token.kind in ("quoted", "code")]
    words = [token for token in tokens if token.kind == "word"]
    capitals = [word.is_capitalised and not text.isupper() for word in words]
    topic, ids = [], []
    for at, word in enumerate(words):
        in_a_run = capitals[at] and not word.text.isupper() and any(capitals[at - 1 : at] + capitals[at + 1 : at + 2])
        if word.is_id:
            ids.append(word.text)
        elif capitals[at] and not is_known(word.text.lower()):
            names.append(word.text)
        elif word.text.lower() not in _FILLER and not (in_a_run and names):
            topic.append(word.text)
    return Question(text, " ".join(topic), tuple(names), tuple(ids), bool(_OWN.search(text)))
