"""Which labelled questions do worse than they did, and how far the labels go towards a calibration."""

from collections.abc import Iterable, Sequence
from typing import Any

from quoth.answers.lookup import Lookup
from quoth.config import Settings
from quoth.core.answer import Outcome
from quoth.core.resources import load_json
from quoth.evaluate.thresholds import FEWEST_ANSWERABLE, FEWEST_OTHERS
from quoth.gate.calibration import find_calibration
from quoth.language.detection import is_english
from quoth.search.pins import pin_key
from quoth.search.searcher import Profile
from quoth.server.recheck import Budget, Recheck, Rechecker
from quoth.server.section_search import with_state
from quoth.store.labels import Label

WRONG, POOR, FAIR, RIGHT = range(4)


def grade(label: Label, pages: Iterable[str], now: Recheck) -> int:
    """How near an answer comes to what the owner asked for. `pages` are those that answer the question."""
    is_quote = now.outcome == Outcome.QUOTED
    if label["expect"] != "answer":
        is_wanted = label["expect"] == "escalate" or now.outcome == Outcome.DECLINED
        return WRONG if is_quote else RIGHT if is_wanted else FAIR
    is_shown = not {source["page"] for source in now.sources}.isdisjoint(pages)
    return (RIGHT if is_shown else WRONG) if is_quote else (FAIR if is_shown else POOR)


def review(labels: Sequence[Label], rechecker: Rechecker, budget: Budget) -> tuple[list[Label], list[Label]]:
    """Each label with what it gets `now` and whether that is `worse`; and those whose `best` has risen."""
    reviewed, risen, finder = [], [], rechecker.finder
    for label in labels:
        found = [finder.find(section) for section in label["sections"]]
        pages = [
            *label["pages"],
            *(finder.index.section(each.number).page for each in found if each.number is not None),
        ]
        best = label["best"]
        now: dict[str, Any] | None = None
        if checked := rechecker.check(label["question"], budget):
            now = {"outcome": checked.outcome, "sources": checked.sources, "grade": grade(label, pages, checked)}
            if not best or now["grade"] > best["grade"]:
                best = now
                risen.append(label | {"best": best})
        sections = [with_state(section, finder) for section in label["sections"]]
        is_worse = bool(now and now["grade"] < best["grade"])
        reviewed.append(label | {"sections": sections, "now": now, "best": best, "worse": is_worse})
    return reviewed, risen


def _profile(lookup: Lookup) -> Profile:
    return "vectors" if lookup.searcher.semantic else "lexical"


def progress(labels: Sequence[Label], lookup: Lookup) -> dict[str, int]:
    """How many labels `quoth calibrate` can use, and how many it needs."""
    index, is_lexical = lookup.searcher.index, _profile(lookup) == "lexical"
    distinct = {pin_key(label["question"]): label for label in labels}.values()
    usable = [label for label in distinct if is_lexical or is_english(label["question"])]
    return {
        "answerable": sum(any(map(index.page_sections, label["pages"])) for label in usable),
        "others": sum(label["expect"] != "answer" for label in usable),
        "answerable_needed": FEWEST_ANSWERABLE,
        "others_needed": FEWEST_OTHERS,
    }


def threshold_state(lookup: Lookup, settings: Settings) -> dict[str, Any]:
    """What the thresholds in use rest on, and `why` they are provisional if they are."""
    profile = _profile(lookup)
    calibration, why = find_calibration(lookup.searcher, profile)
    if settings.gate.quote is not None and settings.gate.decline is not None:
        return {"method": "settings", "why": ""}
    if not calibration:
        return {"method": None, "why": why}
    method = lookup.searcher.index.manifest.calibration[profile].get("method")
    shipped = load_json("gate.json")[profile]["thresholds"]
    if method != "cases" and (calibration.quote, calibration.decline) == (shipped["quote"], shipped["decline"]):
        why = "the last calibration had too few cases, and left them as they were shipped"
    return {"method": method, "why": why}
