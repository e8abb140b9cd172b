"""Tells apart the sections of a page that share a heading, such as each release's "Added"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from quoth.core.section import Section, joined
from quoth.search.traits import is_changelog


def told_apart(sections: Sequence[Section]) -> Iterator[Section]:
    """One page's sections, each with the fewest headings `above` it that no other section's path ends in.

    A changelog's section always gets one, since a change means little without its release.
    """
    paths = [section.path[1:] if section.title else section.path for section in sections]
    endings = Counter(path[start:] for path in set(paths) for start in range(len(path)))
    for section, path in zip(sections, paths, strict=True):
        start = max(len(path) - (2 if is_changelog(section) else 1), 0)
        while start and endings[path[start:]] > 1:
            start -= 1
        above = joined(*path[start:-1])
        yield section if above == section.above else replace(section, above=above)
