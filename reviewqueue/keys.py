"""Hashes that identify things, whatever text they are made of."""

import hashlib
import json
import re

_MARKER = re.compile(r"(?<!\w)\[\^?[\w ,#:–-]{0,20}\d\]|\[\d[\d ,–-]{0,20}\]")
_WORD = re.compile(r"\w+")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def sha256(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def number(*parts: object) -> int:
    """A 63-bit key, for grouping and sorting in an index."""
    return int(digest(*parts)[:16], 16) >> 1


def fold(text: str) -> str:
    return " ".join(text.split())


def request_key(surface_id: int, request_id: str) -> int:
    return number(surface_id, request_id)


def session_key(surface_id: int, session_id: str) -> int | None:
    return number(surface_id, "session", session_id) if session_id else None


def claim_key(request: int, text: str) -> int:
    """Equal for a claim as we split it and as an outside checker quoted it, markers and all."""
    return number(request, _WORD.findall(_MARKER.sub(" ", text).casefold()) or text)
