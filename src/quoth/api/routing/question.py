"""Parts a question into what it asks about and the particular things that it names."""

import re
from collections.abc import Callable
from dataclasses import dataclass

MAX_CHARACTERS = 1000
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"\n]{1,80}"|“[^”\n]{1,80}”|`[^`\n]{1,80}`|['‘][^'’\n]{1,80}['’])(?!\w)""")
_TOKEN = re.compile(r"[\w#@][\w#@./:-]*(?<![.:])(?:['’]\w+)?|[.?!]")
_OWN = re.compile(
    r"\b(?:my|mine|our|i|i['’](?:m|ve)|we)\b|(?<!tell )(?<!show )(?<!give )(?<!get )\bme\b", re.IGNORECASE
)
_FILLER = frozenset(
    {"please", "tell", "show", "give", "want", "know", "need", "like", "get", "many", "much", "see", "look"}
)


@dataclass(frozen=True)
class Question:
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


def read_question(text: str, is_known: Callable[[str], bool]) -> Question:
    """`is_known` tells the description's own words, which stay in the topic whatever their letter case."""
    text = " ".join(text[:MAX_CHARACTERS].split()).encode(errors="replace").decode()
    names = [quoted[1:-1] for quoted in _QUOTED.findall(text)]
    tokens = [re.sub("['’].*", "", token) for token in _TOKEN.findall(_QUOTED.sub(" ", text))]
    capitals = [
        token[0].isupper() and token != "I" and at > 0 and tokens[at - 1] not in ".?!" and not text.isupper()
        for at, token in enumerate(tokens)
    ]
    topic, ids = [], []
    for at, token in enumerate(tokens):
        in_a_run = capitals[at] and not token.isupper() and any(capitals[at - 1 : at] + capitals[at + 1 : at + 2])
        if re.search(r"[\d/#@]", token):
            ids.append(token)
        elif capitals[at] and not is_known(token.lower()):
            names.append(token)
        elif token.lower() not in _FILLER and token not in ".?!" and not (in_a_run and names):
            topic.append(token)
    return Question(text, " ".join(topic), tuple(names), tuple(ids), bool(_OWN.search(text)))
