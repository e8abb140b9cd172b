"""Finds the version that a question asks about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from quoth.core.resources import load_json
from quoth.language.terms import STOPWORDS
from quoth.search.versions import Version
from quoth.sources.editions import HISTORY, numbers

_WORDS = load_json("editions.json")
_WITHIN, _ACROSS, _NOUNS = (_WORDS[key].split() for key in ("within", "across", "nouns"))
_MENTION = re.compile(
    r"(?<![\w./=`\"'-])(?:(?P<marked>v|version +v?)?(?P<number>\d{1,9}(?:\.(?:\d{1,9}|x)){0,3})"
    r"|(?P<channel>next|dev|nightly|canary|beta) +(?:version|docs))(?![\w/%`-]|\.\w)",
    re.I | re.ASCII,
)


@dataclass(frozen=True)
class VersionMention:
    versions: list[int]
    """Those that it can mean, as places in the list of versions."""
    rest: str
    """The question to search with."""


def find_mention(
    question: str, versions: Sequence[Version], is_product: Callable[[str], bool]
) -> VersionMention | None:
    """The one version that a question names. A comparison names none, and an upgrade the one it leads to."""
    mentions = []
    for match in _MENTION.finditer(question):
        meant = [at for at, version in enumerate(versions) if _means(match, version)]
        before, after = question[: match.start()].split(), question[match.end() :]
        if not meant:
            continue
        has_product = bool(before) and before[-1].lower() not in STOPWORDS and is_product(before[-1])
        lead = before[:-1] if has_product or before[-1:] == ["the"] else before
        last = lead[-1].lower() if lead else ""
        following = re.match(r" *([A-Za-z]*)", after)
        word = following[1].lower() if following else ""
        is_goal = last == "to" and bool(HISTORY.search(question))
        if last in _ACROSS and not is_goal:
            continue
        is_placed = not lead or last in _WITHIN or last.endswith("(") or (has_product and before[-1][0].isupper())
        is_counting = bool(lead and word) and word not in STOPWORDS and not has_product
        if is_goal or _is_marked(match) or word in _NOUNS or (is_placed and not is_counting):
            kept = lead[:-1] if last in _WITHIN else before
            rest = " ".join(kept) + (after.lstrip(" ")[len(word) :] if word in _NOUNS else after)
            mentions.append(VersionMention(meant, rest.strip(" ,:")))
    if not mentions or any(mention.versions != mentions[0].versions for mention in mentions):
        return None
    # In release notes the version's name is the very word to look for.
    is_subject = HISTORY.search(question) or not re.search("[^ ?.!]", mentions[0].rest)
    return VersionMention(mentions[0].versions, question) if is_subject else mentions[0]


def _is_marked(match: re.Match[str]) -> bool:
    return bool(match["marked"] or match["channel"] or match[0].lower().endswith("x"))


def _means(match: re.Match[str], version: Version) -> bool:
    if match["channel"]:
        return match["channel"].lower() in version.aliases
    said, own = numbers(match["number"]), numbers(version.name)
    if not own or not (_is_marked(match) or len(said) > 1):
        return False
    is_alike = all(a == b for a, b in zip(said, own, strict=False))
    return is_alike and (_is_marked(match) or len(own) > 1 or not any(said[1:]))
