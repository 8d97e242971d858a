"""Turns users' files and payloads into answers, and rows into files."""

from citations.formats.errors import AmbiguousDateError, FormatError, RecordError, TooLargeError
from citations.formats.fields import FIELDS
from citations.formats.options import Limits, Options
from citations.formats.parse import parse_record
from citations.formats.prompts import prompt_from_sent

__all__ = [
    "FIELDS",
    "AmbiguousDateError",
    "FormatError",
    "Limits",
    "Options",
    "RecordError",
    "TooLargeError",
    "parse_record",
    "prompt_from_sent",
]
