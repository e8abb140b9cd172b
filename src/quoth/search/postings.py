"""The terms under which the index lists a passage."""

from collections.abc import Iterable, Iterator

from quoth.core.section import Section
from quoth.language.terms import STOPWORDS, extra_terms, terms, words

HEADING_REPEATS = 2


def passage_terms(section: Section, bodies: Iterable[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The terms and the extra terms of each of a section's passages, with those of the headings above it."""
    path = " ".join([*section.path, *[section.heading] * (HEADING_REPEATS - 1)])
    # In a heading, a stopword may be the subject: "The with statement".
    above, extras = terms(path), extra_terms(path) + [word for word in words(section.heading) if word in STOPWORDS]
    for body in bodies:
        yield above + terms(body), extras + extra_terms(body)
