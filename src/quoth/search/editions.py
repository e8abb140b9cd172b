"""Chooses the pages that a question is answered from: one version of the docs, and one language of each page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from quoth.language.detection import is_english
from quoth.language.terms import STOPWORDS, terms, words
from quoth.search.index import Index, url_path
from quoth.search.version_mentions import find_mention
from quoth.search.versions import Version, find_versions
from quoth.sources.editions import VERSION_NAME

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class EditionChoice:
    pages: Mask | None
    """None for all."""
    question: str
    context: str
    """Both without the name of the version that was chosen by it."""


def _tag(lang: str) -> str:
    return lang.lower().replace("_", "-")


def _primary(lang: str) -> str:
    return _tag(lang).partition("-")[0]


def _steps(url: str) -> list[str]:
    """An address as its host, if it has one, and the parts of its path."""
    try:
        return [step for step in (urlsplit(url).netloc.lower(), *url_path(url).split("/")) if step not in ("", ".")]
    except ValueError:
        return []


class Editions:
    """The versions and languages of an index."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.versions, version_of = find_versions(index)
        self.version_of = np.array(version_of, np.intp)
        tags = [_tag(page[2]) for page in index.pages]
        copies: dict[tuple[int, str], list[int]] = defaultdict(list)
        unmarked = Counter[str]()
        for number, tag in enumerate(tags if len(set(tags)) > 1 else ()):
            path = url_path(index.pages[number][1]).split("/")
            rest = [part for part in path if _tag(part) not in (tag, _primary(tag), ".", "")]
            copies[version_of[number], "/".join(rest)].append(number)
            unmarked[tag] += not any(part and _tag(part) in (tag, _primary(tag)) for part in path)
        counts = Counter(tags)
        self.languages = sorted(counts, key=lambda tag: (not unmarked[tag], _primary(tag) != "en", -counts[tag], tag))
        """The site's default first: the one whose addresses don't name it."""
        self.language_of = np.array([self.languages.index(tag) for tag in tags], np.intp)
        self.copies = [
            sorted(pages, key=lambda page: self.language_of[page])
            for pages in copies.values()
            if len({tags[page] for page in pages}) > 1
        ]
        """The pages that exist in several languages, each with its original first."""
        self._untranslated: dict[int, bool] = {}
        self._whole: dict[tuple[int, tuple[int, ...]], Mask] = {}

    @property
    def several(self) -> bool:
        return bool(self.versions or self.copies)

    def choose(self, question: str, context: str = "", scope: Sequence[str] = (), page: str = "") -> EditionChoice:
        """Narrows a scope to one edition. What the scope itself says of versions or languages stands."""
        inside = self._index.pages_in(scope) if scope else None
        if not self.several:
            return EditionChoice(inside, question, context)
        pages = np.ones(len(self.version_of), bool) if inside is None else inside
        here, language = self._locate(page)
        texts = (question, context)
        mentions = [find_mention(text, self.versions, self._is_product) for text in texts]
        if not any(entry.startswith("version:") for entry in scope):
            named = next((mention.versions for mention in mentions if mention), [])
            pages = pages & (self._one_version([*named, *here], pages) | self._named_by(scope))
        if self.copies and not any(entry.startswith("lang:") for entry in scope):
            pages = self._one_language(self._language(question) if language is None else language, pages, not scope)
        question, context = (
            mention.rest if mention and np.isin(self.version_of[pages], mention.versions).any() else text
            for mention, text in zip(mentions, texts, strict=True)
        )
        return EditionChoice(pages, question, context)

    def superseded(self, page: int) -> tuple[Version, Version] | None:
        """A page's version and the current one, if they differ."""
        if self.version_of[page] < 0 or (own := self.versions[self.version_of[page]]).current:
            return None
        return own, next(version for version in self.versions if version.series == own.series)

    def is_untranslated(self, page: int, original: int) -> bool:
        """Whether a copy has just the words of its original."""
        if page not in self._untranslated:
            copy, source = (self._index.page_sections(self._index.pages[each][0]) for each in (page, original))
            self._untranslated[page] = len(copy) == len(source) and all(
                self._wording(a) == self._wording(b) for a, b in zip(copy, source, strict=True)
            )
        return self._untranslated[page]

    def _wording(self, section: int) -> list[str]:
        return re.sub(r"\]\([^()\s]*\)", "", self._index.section(section).text).split()

    def _one_version(self, wanted: Sequence[int], pages: Mask) -> Mask:
        present = np.unique(self.version_of[pages]).tolist()
        chosen: dict[int, int] = {}
        for at in (*wanted, *present):
            if at >= 0 and at in present:
                chosen.setdefault(self.versions[at].series, at)
        return np.isin(self.version_of, [-1, *chosen.values()])

    def _named_by(self, scope: Sequence[str]) -> Mask:
        """The pages of those places in a scope that spell out a version."""
        named = [entry for entry in scope if any(map(VERSION_NAME.fullmatch, re.split("[/:]", entry)))]
        return self._index.pages_in(named) if named else np.zeros(len(self.version_of), bool)

    def _one_language(self, language: int, pages: Mask, is_common: bool) -> Mask:
        """Keeps one copy of each page. Without a scope there are few outcomes, so they are remembered."""
        key = (language, tuple(np.unique(self.version_of[pages]).tolist()))
        if is_common and key in self._whole:
            return self._whole[key]
        kept, language_of = pages.copy(), self.language_of.tolist()
        for copies in self.copies:
            if inside := [page for page in copies if pages[page]]:
                own = (page for page in inside[1:] if language_of[page] == language)
                best = next((page for page in own if not self.is_untranslated(page, copies[0])), inside[0])
                kept[[page for page in inside if language_of[page] != language_of[best]]] = False
        if is_common:
            self._whole[key] = kept
        return kept

    def _holders(self, term: str) -> NDArray[np.int32]:
        return np.unique(self._index.page_of[self._index.lexicon.postings(term)[0]])

    def _is_product(self, word: str) -> bool:
        """Whether a word is on most pages, as the name of what the docs are about is."""
        return any(2 * len(self._holders(term)) > len(self.version_of) for term in terms(word)[:1])

    def _language(self, question: str) -> int:
        """A question's language: English if it plainly is, or else the one whose pages hold most of its words."""
        english = [_primary(tag) == "en" for tag in self.languages]
        seems_english = is_english(question)
        if seems_english and any(word in STOPWORDS for word in words(question)):
            return english.index(True) if any(english) else 0
        votes = Counter[int]()
        for term in set(terms(question)):
            votes.update(np.unique(self.language_of[self._holders(term)]).tolist())
        return min(range(len(english)), key=lambda at: (-votes[at], english[at] and not seems_english))

    @cached_property
    def _addresses(self) -> dict[str, int]:
        """Pages by their address, with and without its host. The current version's win a tie."""
        order = np.lexsort((self.language_of, self.version_of))[::-1].tolist()
        urls = ((self._index.pages[page][1], page) for page in order)
        return {"/".join(_steps(form)): page for url, page in urls for form in (url, url_path(url))}

    def _locate(self, address: str) -> tuple[list[int], int | None]:
        """The versions and the language that an address tells, whether or not the index has its page."""
        if not (steps := _steps(address)):
            return [], None
        # The index may know only the end of an address. What comes before it can still name an edition.
        start = next((at for at in range(len(steps)) if "/".join(steps[at:]) in self._addresses), len(steps))
        page = self._addresses.get("/".join(steps[start:])) if start < len(steps) else None
        versions = [at for at, version in enumerate(self.versions) if set(version.aliases) & set(steps[:start])]
        languages = [self.languages.index(_tag(step)) for step in steps[:start] if _tag(step) in self.languages]
        if page is not None:
            versions, languages = [*versions, int(self.version_of[page])], [*languages, int(self.language_of[page])]
        return versions, next(iter(languages), None)
