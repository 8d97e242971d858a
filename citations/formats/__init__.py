"""Turns users' files and payloads into answers, and rows into files."""

from citations.formats.errors import AmbiguousDateError, FormatError, RecordError, TooLargeError
from citations.formats.fields import FIELDS
from citations.formats.options import Limits, Options
from citations.formats.parse import parse_record
from citations.formats.previews import Preview, preview
from citations.formats.prompts import prompt_from_sent
from citations.formats.reading import Read, Refusal, read_records, read_traces, refused_line
from citations.formats.settings import read_settings
from citations.formats.traces import Traces
from citations.formats.writing import CONTENT_TYPES, write_rows

__all__ = [
    "CONTENT_TYPES",
    "FIELDS",
    "AmbiguousDateError",
    "FormatError",
    "Limits",
    "Options",
    "Preview",
    "Read",
    "RecordError",
    "Refusal",
    "TooLargeError",
    "Traces",
    "parse_record",
    "preview",
    "prompt_from_sent",
    "read_records",
    "read_settings",
    "read_traces",
    "refused_line",
    "write_rows",
]
