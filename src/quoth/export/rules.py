"""All that the browser needs in order to judge as Python does: weights, thresholds, word lists and wording."""

from dataclasses import asdict
from typing import Any

from quoth.config import Settings
from quoth.core.resources import load_json
from quoth.core.strings import Strings
from quoth.gate.verdict import Gate
from quoth.search.editions import Editions
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.search.searcher import Searcher
from quoth.sources.editions import VERSION_NAME


def lexical_rules(index: Index, settings: Settings) -> dict[str, Any]:
    """Each value is picked by name, so that no other setting can be published."""
    searcher, strings = Searcher(index, settings, lexical=True), Strings(settings.strings)
    pinned = {" ".join(pin_key(pin.question)): index.find(pin.section) for pin in settings.pins}
    ranking, fitted = dict(searcher.ranking["lexical"]), load_json("gate.json")["lexical"]
    return {
        "terms": load_json("terms.json"),
        "language": load_json("language.json"),
        "intent": load_json("intent.json"),
        "ranking": ranking | {"rank": {**ranking["rank"], "traits": 1}},
        "retrieval": searcher.settings.model_dump(),
        "gate": {name: fitted[name] for name in ("right", "covered", "rehearsed")},
        "thresholds": asdict(Gate(searcher, settings.gate).thresholds["lexical"]),
        "followUp": settings.gate.follow_up,
        "editions": _editions(Editions(index)),
        "synonyms": settings.synonyms,
        "pins": [[key, section] for key, section in pinned.items() if section is not None],
        "strings": strings.areas["answer"],
    }


def _editions(editions: Editions) -> dict[str, Any] | None:
    """None for a site with one edition, whose readers then fetch nothing for it."""
    if not editions.several:
        return None
    copies = ((page, pages[0]) for pages in editions.copies for page in pages[1:])
    return {
        "versions": [asdict(version) for version in editions.versions],
        "versionOf": editions.version_of.tolist(),
        "languages": editions.languages,
        "languageOf": editions.language_of.tolist(),
        "copies": editions.copies,
        "untranslated": [page for page, original in copies if editions.is_untranslated(page, original)],
        "versionName": VERSION_NAME.pattern,
        "words": load_json("editions.json"),
    }
