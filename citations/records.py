"""The one shape that every input format becomes. Absent text is "", absent numbers are None."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from citations.verdicts import Provenance, Support


class Span(NamedTuple):
    """Code points in some text, end exclusive."""

    start: int
    end: int


class Kind(StrEnum):
    ANSWER = "answer"
    FAILURE = "failure"


class Scope(StrEnum):
    """How much text one marker cites."""

    SENTENCE = "sentence"
    PARAGRAPH = "paragraph"


@dataclass(frozen=True, slots=True)
class Reading:
    """How a team writes its citations. A setting that is blank or None was not made."""

    citation_scope: str = ""
    markers_from: int | None = None
    marker_form: str = ""

    def over(self, weaker: "Reading") -> "Reading":
        """Return these settings, with the unset ones taken from `weaker`."""
        return Reading(
            self.citation_scope or weaker.citation_scope,
            weaker.markers_from if self.markers_from is None else self.markers_from,
            self.marker_form or weaker.marker_form,
        )


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    text: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the model was sent. A string prompt is one message with no role."""

    as_sent: str  # The string itself, or the JSON of the chat messages.
    messages: tuple[Message, ...]
    is_chat: bool = False
    truncated: bool = False  # Cut by the logger, not by the application.
    context_span: Span | None = None


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    chunk_id: str = ""
    marker: str = ""
    source_id: str = ""
    title: str = ""
    url: str = ""
    document_version: str = ""
    locator: str = ""
    sha256: str = ""
    position: int | None = None
    rank: int | None = None
    score: float | None = None
    retrieved_at: str = ""


@dataclass(frozen=True, slots=True)
class Citation:
    chunk_id: str  # An id or a marker, as the model wrote it.
    quote: str | None = None  # None is no quote; "" is a blank one.
    source_id: str = ""
    document_version: str = ""
    locator: str = ""
    retrieval_score: float | None = None
    evidence_span: Span | None = None
    malformed: str = ""  # Why the citation did not parse.
    marker_spans: tuple[Span, ...] = ()  # The whole markers that name it, in the answer's text.
    doubled: bool = False  # Written as `[2][2]`.
    # The chunks that its marker was read to name, in `Answer.chunks`. None leaves it to the id.
    named_chunks: tuple[int, ...] | None = None
    by_paragraph: bool = False  # Its marker stands later in the paragraph, or in a list's lead-in.
    excerpt_only: bool = False  # The provider returned only the start of the passage.


@dataclass(frozen=True, slots=True)
class Claim:
    text: str  # Without its markers.
    citations: tuple[Citation, ...] = ()
    span: Span | None = None  # Its place in the answer's text, markers included.
    claim_id: str = ""
    confidence: float | None = None
    verification_status: str = ""  # Stored, never trusted.
    marker_follows: bool = False  # It is uncited, and a marker comes later in its paragraph.


@dataclass(frozen=True, slots=True)
class Imported:
    """What an outside checker said about a failure record's one citation."""

    reason: str = ""  # Blank only when both gates passed.
    provenance: Provenance = Provenance.UNVERIFIED
    support: Support = Support.SKIPPED
    judge: str = ""
    judge_answer: str = ""
    score: float | None = None


class Rating(StrEnum):
    UP = "up"
    DOWN = "down"


@dataclass(frozen=True, slots=True)
class Feedback:
    """The opinion of the person who got the answer."""

    rating: Rating
    comment: str = ""


def named_in(metadata: dict[str, Any], name: str) -> str:
    """Return an id such as `session_id`, which is kept with the metadata under the sender's own
    header.
    """
    wanted = name.replace("_", "")
    for key, value in metadata.items():
        if isinstance(value, str | int) and re.sub(r"[ ._-]", "", key.lower()) == wanted:
            return str(value).strip()
    return ""


@dataclass(frozen=True, slots=True)
class Answer:
    """One record. A failure record has `imported`, one claim, and at most one chunk."""

    request_id: str
    surface: str
    claims: tuple[Claim, ...]
    fingerprint: str  # SHA-256 of the content, to tell a duplicate from a conflict.
    chunks: tuple[Chunk, ...] = ()
    prompt: Prompt | None = None
    prompt_url: str = ""
    created_at: datetime | None = None  # None when the record has no date of its own.
    question: str = ""
    text: str = ""
    model: str = ""
    assembly_version: str = ""
    chunking_strategy: str = ""
    producing_agent: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    imported: Imported | None = None
    reading: Reading = Reading()  # The settings under which its markers were read.
    # The request id and fingerprint that format version 1 gave it, where those differ.
    former_identity: tuple[str, str] | None = None
    feedback: Feedback | None = None

    @property
    def kind(self) -> Kind:
        return Kind.FAILURE if self.imported else Kind.ANSWER

    @property
    def session_id(self) -> str:
        return named_in(self.metadata, "session_id")

    @property
    def user_id(self) -> str:
        return named_in(self.metadata, "user_id")
