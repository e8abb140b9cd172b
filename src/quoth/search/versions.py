"""The versions that an index holds: which are versions of the same docs, and which of those is current."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from quoth.search.index import Index, url_path
from quoth.sources.editions import VERSION_NAME, mostly_same, precedence


@dataclass(frozen=True)
class Version:
    name: str
    aliases: tuple[str, ...]
    series: int
    """Shared by the versions of the same docs. A site may have several series, such as one for each product."""
    current: bool


@dataclass(frozen=True)
class _Group:
    """The pages of one version."""

    name: str
    series: str
    """As the site or the folders tell it. Empty if neither does."""
    pages: list[int]


def find_versions(index: Index) -> tuple[list[Version], list[int]]:
    """The versions that have a rival, the likeliest to be wanted first, and each page's place among them or -1."""
    grouped: dict[tuple[str, str], list[int]] = defaultdict(list)
    routes = _docusaurus_routes(index)
    for number, (page, standing) in enumerate(zip(index.pages, index.standings, strict=True)):
        if page[3]:
            grouped[page[3], standing.series or routes.get(number, "")].append(number)
    versions: list[Version] = []
    version_of = [-1] * len(index.pages)
    for series, groups in enumerate(_series(index, [_Group(*key, pages) for key, pages in grouped.items()])):
        ordered = sorted(groups, key=lambda group: _claim(index, group), reverse=True)
        for group in ordered if len(ordered) > 1 else ():
            aliases = index.standings[group.pages[0]].aliases
            name = aliases[0] if group.name == "current" and aliases else group.name
            for number in group.pages:
                version_of[number] = len(versions)
            versions.append(Version(name, (group.name, *aliases), series, group is ordered[0]))
    return versions, version_of


def _docusaurus_routes(index: Index) -> dict[int, str]:
    """The series of Docusaurus's pages in an index of format 1, where only its route tells a docs plugin."""
    paths = {
        number: [part for part in url_path(url).split("/") if part != lang]
        for number, (name, url, lang, version) in enumerate(index.pages)
        if version == "current" or (version and f"version-{version}" in name.split("/"))
    }
    marks = ((path, [at for at, part in enumerate(path) if VERSION_NAME.fullmatch(part)]) for path in paths.values())
    routes = sorted({tuple(path[: found[0]]) for path, found in marks if found}, key=len, reverse=True)
    return {
        number: "docs-" + "/".join(next((route for route in routes if tuple(path[: len(route)]) == route), ()))
        for number, path in paths.items()
    }


def _claim(index: Index, group: _Group) -> tuple[object, ...]:
    """How strongly a version claims to be current. Docusaurus leaves its current one out of the addresses."""
    is_docusaurus = group.series.startswith("docs-")
    paths = (url_path(index.pages[number][1]).split("/") for number in group.pages)
    marks = (sum(part == group.name or bool(VERSION_NAME.fullmatch(part)) for part in path) for path in paths)
    return index.standings[group.pages[0]].current, is_docusaurus and not min(marks), precedence(group.name)


def _series(index: Index, groups: Sequence[_Group]) -> list[list[_Group]]:
    """Versions whose series nobody tells belong together if they hold the same pages, or lie in versions' folders."""
    told: dict[str, list[_Group]] = defaultdict(list)
    guessed: list[tuple[set[str], list[_Group]]] = []
    for group in groups:
        if group.series:
            told[group.series].append(group)
            continue
        names = [index.pages[number][0] for number in group.pages]
        if all(VERSION_NAME.fullmatch(name.partition("/")[0]) for name in names):
            told["/"].append(group)
        else:
            told[f"/{group.name}"].append(group)
    for key, members in list(told.items()):
        if key.startswith("/"):
            del told[key]
            files = {_file(index.pages[number][0]) for group in members for number in group.pages}
            for kin in [each for each in guessed if mostly_same(each[0], files)]:
                guessed.remove(kin)
                files, members = files | kin[0], [*kin[1], *members]
            guessed.append((files, members))
    return [*told.values(), *(members for _, members in guessed)]


def _file(name: str) -> str:
    """The last part of a page's name that says something."""
    parts = re.sub(r"(?:/index)?\.\w+$", "", name).split("/")
    return parts[-1] if len(parts) > 1 or "/" not in name else "index"
