"""A source that another package adds, held to the rules of Quoth's own."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urljoin

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError
from quoth.core.extensions import load_extension
from quoth.core.section import Page, Section
from quoth.markup.commonmark import CONTROLS
from quoth.sources.files import EXPANDS
from quoth.sources.outline import is_swollen
from quoth.sources.plan import name_filter
from quoth.sources.source import Corpus, ReadProgress, Skipped

_SAFE_URL = re.compile(r"https?://|[^:]*(?:[/?#]|\Z)", re.I)
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class ExtensionSource:
    """Checks what the package gives, and applies the table's prefix, globs, base URL, language and version."""

    settings: SourceSettings

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        kind, prefix, wants = self.settings.type, self.settings.name_prefix, name_filter(self.settings)
        factory = load_extension("sources", kind)
        try:
            given = factory(self.settings).read(self._own(previous), progress)
            wanted = [page for page in given.pages if page.sections and wants(page.name)]
            pages = [self._placed(page) for page in wanted]
            skipped = [Skipped(prefix + skip.page, skip.why) for skip in given.skipped if wants(skip.page)]
            notices = [f"{kind}: {notice}" for notice in given.notices]
        except Exception as error:
            why = str(error) if isinstance(error, QuothError) else f"{type(error).__name__}: {error}"
            step = "Check its options under [[sources]], or tell the makers of its package."
            raise QuothError(f"The source {kind} failed: {why.rstrip('.')}. {step}") from error
        if unsafe := [page.name for page in wanted if not all(_SAFE_URL.match(each.url) for each in page.sections)]:
            notices.append(f"{kind}: addresses that are not http or https were left out, as in {unsafe[0]}.")
        skipped += [Skipped(page.name, EXPANDS) for page in pages if is_swollen(page.sections)]
        if not (pages := [page for page in pages if not is_swollen(page.sections)]):
            why = f" ({skipped[0].page}: {skipped[0].why})" if skipped else ""
            raise QuothError(f"The source {kind} gave no pages{why}. Check its options and globs under [[sources]].")
        return Corpus(pages, skipped, notices, [kind])

    def _own(self, previous: Mapping[str, Page]) -> dict[str, Page]:
        """The pages that these very settings gave before, under the names and stamps that the package gave them."""
        owner, prefix = _digest(self.settings), self.settings.name_prefix
        pages = (page for page in previous.values() if page.stamp.startswith(owner))
        own = (Page(page.name.removeprefix(prefix), page.sections, page.stamp[2 * _DIGEST_LENGTH :]) for page in pages)
        return {page.name: page for page in own}

    def _placed(self, page: Page) -> Page:
        if not page.name.strip() or not page.name.isprintable() or "#" in page.name:
            raise QuothError(f"{page.name!r} can't name a page. A name is one line of text without #")
        name = self.settings.name_prefix + page.name
        sections = tuple(self._section(section, name) for section in page.sections)
        # The index keeps the passages of a page whose stamp is the same, so the stamp must change with the text.
        return Page(name, sections, _digest(self.settings) + _digest(sections) + page.stamp)

    def _section(self, section: Section, page: str) -> Section:
        url = _clean(section.url) if _SAFE_URL.match(section.url) else ""
        if url and self.settings.base_url:
            url = urljoin(self.settings.base_url.rstrip("/") + "/", url)
        title, heading, text, *trail = map(_clean, (section.title, section.heading, section.text, *section.trail))
        lang, version = _clean(self.settings.lang or section.lang), _clean(self.settings.version or section.version)
        return Section(page, url, title, heading, text, tuple(trail), lang, version)


def _clean(text: str) -> str:
    return CONTROLS.sub("", text).encode(errors="replace").decode()


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_DIGEST_LENGTH]
