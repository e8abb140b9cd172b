"""The seam between reading and a generator's conventions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.site import Overrides, Site


@dataclass(frozen=True, kw_only=True)
class Generator(Site):
    """A site that knows which of its files are pages, and how to read them. Each generator is a subclass."""

    name: ClassVar[str]
    config: ClassVar[str] = ""
    """The settings file that tells the generator's projects, as a message names it."""

    nav: tuple[str, ...] = field(default=(), repr=False)
    """The pages that the navigation lists."""
    notices: tuple[str, ...] = field(default=(), repr=False)
    undecided: tuple[str, ...] = field(default=(), repr=False)
    """The settings that choose the published pages, and whose values only a build knows."""

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        """The site whose settings lie in this folder, if any do."""
        raise NotImplementedError

    def survey(self, paths: Sequence[str]) -> Self:
        """The site once it knows all of its files, for what one page takes from others."""
        return self

    def leaves_out(self, path: str) -> str:
        """Why the file is not a published page; empty if it is one."""
        raise NotImplementedError

    def read(self, page: PageReader) -> Document:
        raise NotImplementedError
