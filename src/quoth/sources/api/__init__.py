"""Reads API descriptions into operations, and renders those as sections."""

from quoth.sources.api.descriptions import read_description, read_descriptions
from quoth.sources.api.operation import Description, Field, Operation

__all__ = ["Description", "Field", "Operation", "read_description", "read_descriptions"]
