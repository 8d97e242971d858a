"""Hashes that identify things, whatever text they are made of."""

import hashlib
import json
import re

from citations.normalise import normalise

_MARKER = re.compile(r"(?<!\w)\[\^?[\w ,#:–-]{0,20}\d\]|\[\d[\d ,–-]{0,20}\]")
_SPACED_MARKER = re.compile(f" ?(?:{_MARKER.pattern})")
_WORD = re.compile(r"\w+")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def sha256(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def number(*parts: object) -> int:
    """Return a 63-bit key, for grouping and sorting in an index."""
    return int(digest(*parts)[:16], 16) >> 1


def fold(text: str) -> str:
    return " ".join(text.split())


def request_key(surface_id: int, request_id: str) -> int:
    return number(surface_id, request_id)


def session_key(surface_id: int, session_id: str) -> int | None:
    return number(surface_id, "session", session_id) if session_id else None


def repeat_key(surface_id: int, reason: str, claim: str, passage: str, quote: str | None) -> int:
    """Hash a failure so that markers, letter case, spacing and typography make no difference."""
    texts = (_SPACED_MARKER.sub("", claim) if "[" in claim else claim, passage, quote or "")
    # A normalised text has no line break, so none can pass for the start of the next.
    joined = "\n".join([str(surface_id), *(normalise(text).casefold() for text in texts), reason])
    return int.from_bytes(hashlib.blake2b(encode(joined), digest_size=8).digest()) >> 1


def claim_key(request: int, text: str) -> int:
    """Hash a claim alike whether we split it or an outside checker quoted it, markers and all."""
    unmarked = _MARKER.sub(" ", text) if "[" in text else text
    return number(request, _WORD.findall(unmarked.casefold()) or text)
