"""The checks on a citation's own fields. Each says what is wrong, or nothing."""

import hashlib
import re

from citations.normalise import normalise
from citations.provenance.quotes import Quote
from citations.records import Chunk, Citation

_PAGE = re.compile(r"\b(?:pages?|pp|pg)\b")
_LOCATOR_PARTS = re.compile(r"\d+(?:[.-]\d+)*|[^\W\d_]+")


def malformed(citation: Citation, quote: Quote | None, needs_id: bool) -> str:
    if citation.malformed:
        return citation.malformed[0].upper() + citation.malformed[1:].rstrip(".") + "."
    if needs_id and not citation.chunk_id.strip():
        return "The citation has no id."
    if quote and not (quote.text and quote.pieces):
        return "The citation's quote is blank."
    span = citation.evidence_span
    if span and not 0 <= span.start < span.end:
        return f"The evidence span, {span.start} to {span.end}, is empty or reversed."
    return ""


def stale(citation: Citation, chunk: Chunk) -> str:
    cited, retrieved = citation.document_version, chunk.document_version
    if cited and retrieved and cited != retrieved:
        return f"Version {cited} is cited, but the chunk is from version {retrieved}."
    if chunk.sha256 and chunk.text:
        actual = hashlib.sha256(chunk.text.encode("utf-8", "surrogatepass")).hexdigest()
        if chunk.sha256.strip().lower().removeprefix("sha256:") != actual:
            return "The chunk's text no longer has the hash that was pinned for it."
    return ""


def mislocated(citation: Citation, chunk: Chunk, quote: Quote | None) -> str:
    cited, actual = citation.locator, chunk.locator
    if cited and actual and cited != actual and _locator(cited) != _locator(actual):
        return f"The citation points at “{cited}”, but the chunk is at “{actual}”."
    span = citation.evidence_span
    if not span or not chunk.text:
        return ""
    named = f"The evidence span, {span.start} to {span.end},"
    if quote and not quote.find(normalise(chunk.text[span.start : span.end])):
        return f"{named} does not hold the quote."
    if span.end > len(chunk.text):
        return f"{named} runs past the chunk's {len(chunk.text):,} characters."
    return ""


def _locator(written: str) -> list[str]:
    """Reduce a locator so that "p. 3", "Page 3" and "3" are equal."""
    parts = _LOCATOR_PARTS.findall(_PAGE.sub("p", normalise(written).casefold()))
    return parts[1:] if parts[:1] == ["p"] else parts
