"""What the caller may choose about reading, and the limits that keep it bounded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Literal

from citations.records import Reading

MB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    record_bytes: int = 16 * MB
    chunks: int = 2_000
    citations: int = 2_000
    nesting: int = 64
    body_bytes: int = 64 * MB
    upload_bytes: int = 1024 * MB
    claims: int = 5_000
    answer_characters: int = 1_000_000
    trace_spans: int = 5_000  # Of those that are kept.
    trace_bytes: int = 32 * MB


@dataclass(frozen=True, slots=True)
class Options:
    surface: str = ""  # For records that name none.
    time_zone: tzinfo = UTC  # For dates that name none.
    limits: Limits = field(default_factory=Limits)
    day_first: bool | None = None  # How to read 03/04/2026. None never guesses.
    columns: Mapping[str, str] = field(default_factory=dict)  # Header to field; "" is metadata.
    encoding: str = ""  # For text without a byte-order mark. Blank detects it.
    total: Literal["upload", "body", "none"] = "upload"  # The limit on the whole input.
    reading: Reading = field(default_factory=Reading)  # For what a record does not set itself.
    # Gives a surface's own settings by its name. They count where nothing else sets them.
    reading_of_surface: Callable[[str], Reading] | None = None
    # Gives the name under which a surface began. Fingerprints hash that, so renaming changes none.
    first_name_of_surface: Callable[[str], str] = str

    @property
    def total_bytes(self) -> int | None:
        """Say how much input may be read, after decompression."""
        totals = {"upload": self.limits.upload_bytes, "body": self.limits.body_bytes}
        return totals.get(self.total)


DEFAULTS = Options()
