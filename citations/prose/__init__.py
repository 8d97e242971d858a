"""The part of an answer that is addressed to its reader, in blocks."""

from citations.prose.blocks import Block, Kind, Prose, read_prose

__all__ = ["Block", "Kind", "Prose", "read_prose"]
