"""The docs as Quoth holds them: pages, cut into sections at their headings."""

from dataclasses import dataclass, field


def joined(*names: str) -> str:
    """A title and headings as one name for a reader, without repeats."""
    return " › ".join(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True)
class Standing:
    """What a site tells of a page's version, besides its name."""

    series: str = ""
    """Shared by all versions of the same docs."""
    current: bool = False
    """Whether the site says that this is the version for readers to use."""
    aliases: tuple[str, ...] = ()
    """The version's other names in addresses."""


@dataclass(frozen=True)
class Section:
    """The text under one heading of a page."""

    page: str
    """The source file's path, relative to the docs folder, with forward slashes."""
    url: str
    """Where the published site shows the section."""
    title: str
    """The page's title, as plain text."""
    heading: str
    """Plain text. Empty for what stands above a page's first heading."""
    text: str
    """The body as CommonMark with pipe tables, without the heading. Blank lines part its blocks."""
    trail: tuple[str, ...] = ()
    """The headings between the title and this one, outermost first."""
    lang: str = ""
    version: str = ""
    api: str = ""
    """The name of the API, if the section was written from its description."""
    above: str = field(default="", compare=False)
    """The headings above that its own needs, to tell it apart on its page. Set when an index is written."""

    @property
    def path(self) -> tuple[str, ...]:
        """The title and headings that lead here, without repeats."""
        return tuple(dict.fromkeys(name for name in (self.title, *self.trail, self.heading) if name))


@dataclass(frozen=True)
class Page:
    name: str
    sections: tuple[Section, ...]
    stamp: str = ""
    """Opaque. It lets the reader that made the page tell that reading it again would give the same sections."""
    standing: Standing = Standing()
