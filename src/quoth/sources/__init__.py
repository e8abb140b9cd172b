"""Reads docs into sections, the way their sites publish them."""

from quoth.sources.corpus import Corpus, Skipped, read_docs

__all__ = ["Corpus", "Skipped", "read_docs"]
