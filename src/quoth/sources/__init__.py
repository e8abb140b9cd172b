"""Reads docs into sections, the way their sites publish them."""

from quoth.core.section import Page, Section
from quoth.sources.corpus import read_docs
from quoth.sources.source import Corpus, Skipped, Source, markdown_page

__all__ = ["Corpus", "Page", "Section", "Skipped", "Source", "markdown_page", "read_docs"]
