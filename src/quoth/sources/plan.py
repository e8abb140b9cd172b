"""From a source to its site and the pages to read."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError, UsageError
from quoth.sources.files import TOO_DEEP, Unreadable, nearby, project_of, walk
from quoth.sources.generator import Generator
from quoth.sources.generators import CONFIGURED, GENERATORS, BuiltHtml, Plain
from quoth.sources.generators.templated import refuse_templates
from quoth.sources.jobs import PageJob, SourceContext
from quoth.sources.pdf.reader import can_read_pdf
from quoth.sources.site import EXCLUDED, NOT_A_PAGE, Overrides
from quoth.sources.unpublished import DRAFT

_DOCS_FOLDERS = ("docs", "doc", "website", "source", "book", "docs/source", "doc/source")
_NEXT_STEP = "Fix it, or index the built site. --generator plain reads every file, published or not."
_LIBRARIES = ("docutils", "markdown", "markdown-it-py", "mdit-py-plugins", "pyyaml", "selectolax")


@dataclass(frozen=True)
class ReadPlan:
    context: SourceContext
    jobs: list[PageJob]
    left_out: dict[str, list[str]]
    """The files' names, by reason."""
    nav: list[str]
    """The names of the pages that the navigation lists and the user has not excluded."""
    notices: list[str]


def plan(source: SourceSettings) -> ReadPlan:
    if not source.path or not os.path.exists(path := source.path.expanduser()):  # noqa: PTH110 - Path.exists raises for a name that is too long.
        raise QuothError(f"{source.path} does not exist. Pass the folder that holds your docs.")
    if source.generator and source.generator not in GENERATORS:
        raise UsageError(f"--generator {source.generator} is not known. Use one of: {', '.join(GENERATORS)}.")
    path = path.resolve()
    top = path if path.is_dir() else path.parent
    overrides = Overrides(source.base_url, source.url_style)
    notices: list[str] = []
    wants = name_filter(source)

    @cache
    def files() -> list[tuple[str, str]]:
        return list(walk(top, project_of(top))) if path == top else [(path.name, "")]

    def is_built() -> bool:
        return source.generator == BuiltHtml.name or (
            not source.generator and BuiltHtml.fits([f for f, _ in files() if wants(f)])
        )

    for site in _sites(top, source.generator, overrides, notices, is_built):
        found = _plan(source, path, site, notices)
        # A folder that its site excludes is no plain folder, unless the site is built into it.
        is_withheld = found.left_out.keys() & {EXCLUDED, DRAFT} and not is_built()
        if found.jobs or is_withheld or (site.root.is_relative_to(top) and found.left_out):
            return _decided(source, found)
    if (wanted := GENERATORS.get(source.generator)) and wanted.config:
        raise QuothError(
            notices[0]
            if notices
            else f"{source.path} has no {wanted.config} that publishes it. Pass the project's folder instead."
        )
    if not source.generator:
        names = [file for file, why in files() if not why and wants(file)]
        notices += refuse_templates(top, _homes(top), names, is_built)
    return _plan(source, path, (BuiltHtml if is_built() else Plain).load(top, overrides), notices, files())


def _decided(source: SourceSettings, found: ReadPlan) -> ReadPlan:
    """Stops where only a build knows which pages are published, unless the user has said what to leave out."""
    site = found.context.site
    if not site.undecided:
        return found
    cause = f"Quoth can't tell which pages are published: {site.home / site.config} leaves "
    cause += f"{' and '.join(site.undecided)} to the build, which Quoth never runs."
    if not source.exclude:
        raise QuothError(
            f"{cause} Index the built site instead, or name the unpublished pages with --exclude "
            "(exclude under [[sources]] in quoth.toml). If there are none, pass --exclude ''."
        )
    return replace(found, notices=[*found.notices, f"{cause} Check that --exclude names all the others."])


def _homes(top: Path) -> list[Path]:
    """Where the settings of a folder's site may lie: in it, just below it, around it, or beside it."""
    return [top, *(top / name for name in _DOCS_FOLDERS), *list(nearby(top))[1:], top.parent / "website"]


def _sites(
    top: Path, generator: str, overrides: Overrides, notices: list[str], is_built: Callable[[], bool]
) -> Iterator[Generator]:
    """The sites that may publish the folder, nearest first.

    Settings that can't be read may exclude pages, so they stop the build of anything but built HTML.
    """
    for folder in _homes(top):
        for kind in CONFIGURED:
            try:
                site = kind.load(folder, overrides) if generator in ("", kind.name) else None
            except (Unreadable, OSError, ValueError, RecursionError) as error:
                why = TOO_DEEP if isinstance(error, RecursionError) else getattr(error, "strerror", error)
                if is_built():
                    continue
                raise QuothError(f"{folder / kind.config} can't be read: {why}. {_NEXT_STEP}") from error
            if not site:
                continue
            if not os.path.isdir(site.root):  # noqa: PTH112 - Path.is_dir raises for a long name.
                if site.home.is_relative_to(top) and not is_built():
                    raise QuothError(
                        f"{folder / kind.config} keeps its pages in {site.root}, which is missing. {_NEXT_STEP}"
                    )
            elif top == site.home and not site.root.is_relative_to(project_of(top)):
                notices.append(f"{kind.config} keeps its pages outside the project. Pass the folder that holds both.")
            elif top == site.home or site.root.is_relative_to(top) or top.is_relative_to(site.root):
                yield site


def _plan(
    source: SourceSettings, path: Path, site: Generator, notices: list[str], files: Sequence[tuple[str, str]] = ()
) -> ReadPlan:
    top = path if path.is_dir() else path.parent
    project = min(project_of(site.home), project_of(top), key=lambda folder: len(folder.parts))
    files = files or list(walk(site.root, project))
    wants = name_filter(source)
    above, below = (os.path.relpath(a, b).replace(os.sep, "/") + "/" for a, b in ((site.root, top), (top, site.root)))

    def name_of(file: str) -> str:
        """A file's page name. Empty for a file of the site that lies outside the source."""
        if site.root.is_relative_to(top):
            name = above.removeprefix("./") + file
        elif top == site.home:
            name = os.path.relpath(site.root / file, top).replace(os.sep, "/")
        else:
            name = file.removeprefix(below) if file.startswith(below) else ""
        return name if path == top or name == path.name else ""

    site = site.survey([file for file, why in files if not why and (site.config or wants(file))])
    prefix = source.name_prefix
    jobs: list[PageJob] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    for file, why in sorted(files):
        if name := name_of(file):
            why = _why_not(site, file, why) if wants(name) else "excluded by --include or --exclude"
            if why:
                left_out[why].append(prefix + name.encode(errors="replace").decode())
            else:
                jobs.append(PageJob(prefix + name, file))
    if top in site.root.parents:
        left_alone = f"Only {above} is read, as {site.config} publishes only that. --generator plain reads all."
        notices = [*notices, left_alone]
    nav = [prefix + name for name in map(name_of, site.nav) if name and wants(name)]
    settings = f"{reader_version()}{site!r}{source.lang!r}{source.version!r}{source.keep_noindex}"
    fingerprint = hashlib.sha256(ascii(settings).encode()).hexdigest()
    context = SourceContext(site, project, source.lang, source.version, fingerprint, source.keep_noindex)
    return ReadPlan(context, jobs, dict(left_out), nav, [*notices, *site.notices])


def _why_not(site: Generator, file: str, why: str) -> str:
    if file.endswith("/"):
        return why
    if re.search("[\ud800-\udfff]", file):
        return "not named in UTF-8"
    if (unpublished := site.leaves_out(file)) or why:
        return unpublished if unpublished == NOT_A_PAGE else why or unpublished
    if (site.root / file).is_symlink() and (real := (site.root / file).resolve()).is_relative_to(site.root):
        target = PurePosixPath(real.relative_to(site.root))
        if not any(part.startswith(".") for part in target.parts) and not site.leaves_out(str(target)):
            return "a link to another page"
    return ""


def name_filter(source: SourceSettings) -> Callable[[str], bool]:
    try:
        include, exclude = GitIgnoreSpec.from_lines(source.include), GitIgnoreSpec.from_lines(source.exclude)
    except (ValueError, re.error) as error:
        raise UsageError(f"--include or --exclude has a bad glob ({error}). Write it as in .gitignore.") from error
    return lambda name: (
        (not source.include or include.match_file(name)) and not (source.exclude and exclude.match_file(name))
    )


@cache
def reader_version() -> str:
    """A digest of this package's code and its parsers' versions, so that no page of an older reader is kept."""
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
    libraries = (*_LIBRARIES, "pypdfium2") if can_read_pdf() else _LIBRARIES
    return hashlib.sha256(code).hexdigest() + " ".join(map(version, libraries))
