"""What a reviewer chose to do, as pages and the API both pass it on."""

from dataclasses import dataclass
from typing import NamedTuple

from reviewqueue.models import Outcome


class NewCause(NamedTuple):
    title: str
    kind: str = "other"


@dataclass(frozen=True)
class Choice:
    outcome: Outcome
    note: str = ""
    cause: int | NewCause | None = None
    repair: str = ""
    claim: str = ""  # To narrow it to.
    chunk: int | str | None = None  # To replace the passage with: a row's id, or the chunk's own.
    passage: str = ""  # Or pasted text, with its source.
    source: str = ""
    with_repeats: bool = False
    order: str = ""  # Of the list in which the reviewer found the entry.
