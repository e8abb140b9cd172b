"""All that the browser needs in order to judge as Python does: weights, thresholds, word lists and wording."""

from dataclasses import asdict
from typing import Any

from quoth.config import Settings
from quoth.core.resources import load_json
from quoth.core.strings import Strings
from quoth.gate.verdict import Gate
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.search.searcher import Searcher


def lexical_rules(index: Index, settings: Settings) -> dict[str, Any]:
    """Each value is picked by name, so that no other setting can be published."""
    searcher, strings = Searcher(index, settings, lexical=True), Strings(settings.strings)
    pinned = {" ".join(pin_key(pin.question)): index.find(pin.section) for pin in settings.pins}
    fitted = load_json("gate.json")["lexical"]
    return {
        "terms": load_json("terms.json"),
        "language": load_json("language.json"),
        "intent": load_json("intent.json"),
        "ranking": searcher.ranking["lexical"],
        "retrieval": searcher.settings.model_dump(),
        "gate": {"right": fitted["right"], "covered": fitted["covered"]},
        "thresholds": asdict(Gate(searcher, settings.gate).thresholds["lexical"]),
        "followUp": settings.gate.follow_up,
        "synonyms": settings.synonyms,
        "pins": [[key, section] for key, section in pinned.items() if section is not None],
        "strings": strings.areas["answer"] | {"which_page": strings("reply.which_page")},
    }
