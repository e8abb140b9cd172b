"""What the names of folders tell about the versions and languages of their pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from quoth.core.resources import load_json

_WORDS = load_json("editions.json")
VERSION_NAME = re.compile(
    r"(?:(?:v|version[-_ ]?)\d{1,9}|\d{1,9}(?=\.[\dx]))(?:\.(?:\d{1,9}|x))*"
    r"(?:[-.]?(?:a|b|rc|alpha|beta|dev|pre)[.\d]*)?|" + "|".join(_WORDS["channels"].split()),
    re.I,
)
_LOCALE = re.compile(rf"(?:{'|'.join(_WORDS['languages'].split())})(?:[-_](?:[a-z]{{2}}|han[st]|latn|419))?", re.I)
HISTORY = re.compile(_WORDS["history"], re.I)
"""Names what tells of several versions, such as release notes."""
_SNAPSHOTS = "versioned_docs/"


@dataclass(frozen=True)
class FolderEdition:
    lang: str
    home: str
    """The folder around the versions."""
    version: str


def editions_by_folder(names: Sequence[str]) -> list[FolderEdition]:
    """What its folders tell of each page. Versions are found across languages, since one may have only the latest."""
    languages = _languages(set(names))
    placed = [languages.get(name, ("", name)) for name in names]
    versions = _versions({rest for _, rest in placed})
    return [FolderEdition(lang, *versions.get(rest, ("", ""))) for lang, rest in placed]


def numbers(version: str) -> tuple[int, ...]:
    """The numbers of a version's name: (2, 1) for v2.1.x, and none for `next`."""
    found = re.search(r"[0-9]{1,9}(?:\.[0-9]{1,9})*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def precedence(version: str) -> tuple[int, tuple[int, ...]]:
    """Orders versions by how likely each is the current one: stable, latest, the releases, and last the previews."""
    is_release = bool(numbers(version)) and not re.search(r"\d[-.]?(?:[ab]\d|rc|alpha|beta|dev|pre)", version, re.I)
    return {"stable": 3, "latest": 2}.get(version.lower(), int(is_release)), numbers(version)


def mostly_same(these: Set[str], those: Set[str]) -> bool:
    """Whether most pages of the smaller set are in the other. Any two folders have an index, so it proves nothing."""
    shared = these & those
    telling = (path for path in shared if path.partition(".")[0].lower() not in ("", "index", "readme"))
    return 2 * len(shared) > min(len(these), len(those)) and any(not HISTORY.search(path) for path in telling)


def _versions(names: Set[str]) -> dict[str, tuple[str, str]]:
    """For each page that lies in a folder of a version: the folder around the versions, and the version."""
    found: dict[str, tuple[str, str]] = {}
    for parent, folders in _siblings(names, VERSION_NAME.fullmatch):
        if HISTORY.search(posixpath.basename(parent.rstrip("/"))):
            continue
        own = _beside(names, parent, folders)
        copies = _copies(folders, own)
        if parent.endswith(_SNAPSHOTS):
            copies = list(folders)
            for home in (parent.removesuffix(_SNAPSHOTS), re.sub(r"[^/]+/[^/]+/$", "", parent)):
                draft = _beside(names, f"{home}docs/", {})
                if any(mostly_same(draft, paths) for paths in folders.values()):
                    found |= {f"{home}docs/{path}": (parent, "next") for path in draft}
        for folder in copies:
            version = re.sub(r"(?i)^version[-_ ]?", "", folder)
            found |= {f"{parent}{folder}/{path}": (parent, version) for path in folders[folder]}
            if mostly_same(folders[folder], own):
                found |= {parent + path: (parent, "stable") for path in folders[folder] & own}
    return found


def _languages(names: Set[str]) -> dict[str, tuple[str, str]]:
    """For each page that lies in a folder of a locale: the language, and its name without that folder."""
    return {
        f"{parent}{folder}/{path}": (folder.replace("_", "-"), parent + path)
        for parent, folders in _siblings(names, _LOCALE.fullmatch)
        for folder in _copies(folders, _beside(names, parent, folders))
        for path in folders[folder]
    }


def _siblings(names: Set[str], fits: Callable[[str], object]) -> Iterator[tuple[str, dict[str, set[str]]]]:
    """Each folder that has subfolders with a fitting name, and the paths in each of those. Inner folders come first."""
    parents: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name in names:
        parts = name.split("/")
        for at, part in enumerate(parts[:-1]):
            if fits(part):
                parents["".join(f"{above}/" for above in parts[:at])][part].add("/".join(parts[at + 1 :]))
    return iter(sorted(parents.items(), reverse=True))


def _beside(names: Set[str], parent: str, folders: Iterable[str]) -> set[str]:
    """The paths below a folder, but outside some of its subfolders."""
    apart = tuple(f"{parent}{folder}/" for folder in folders)
    return {name.removeprefix(parent) for name in names if name.startswith(parent) and not name.startswith(apart)}


def _copies(folders: dict[str, set[str]], own: Set[str]) -> list[str]:
    """The folders that mostly repeat a sibling, or the pages beside them."""
    return [
        folder
        for folder, paths in sorted(folders.items())
        if mostly_same(paths, own) or any(mostly_same(paths, folders[other]) for other in folders if other != folder)
    ]
