"""Where a chat endpoint is and how to reach it, from the environment."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

import httpx

from judges.base import JudgeSetupError
from judges.chat.protocols import PROTOCOLS

HIDDEN = "[key]"
_PIECE = 8  # A run of this many characters of a key is hidden. Shorter keys are placeholders.
_API_VERSION = re.compile(r"api-version=([\w.-]+)")


@dataclass(frozen=True, slots=True)
class Settings:
    protocol: str
    url: str
    key: str = field(repr=False)
    proxy: str = field(repr=False)
    concurrency: int
    timeout: float
    api_version: str = ""  # Of an Azure deployment.

    def variable(self, suffix: str) -> str:
        return _variable(self.protocol, suffix)

    def hide_key(self, text: str) -> str:
        """Hide the exact key in a model's reply, and change nothing else."""
        return text.replace(self.key, HIDDEN) if len(self.key) >= _PIECE else text

    def hide_key_traces(self, text: str) -> str:
        """Hide the key in an error, where it may be whole, escaped, shortened or starred out."""
        if not self.key:
            return text
        if len(self.key) < _PIECE:
            return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", HIDDEN, text)
        pieces = {
            spelling[start : start + _PIECE]
            for spelling in (self.key, quote(self.key, safe=""))
            for start in range(len(spelling) - _PIECE + 1)
        }
        pieces.add("***")
        return re.sub(
            r"\S+",
            lambda word: HIDDEN if any(piece in word[0] for piece in pieces) else word[0],
            self.hide_key(text),
        )


def read_settings(protocol: str, environ: Mapping[str, str]) -> Settings:
    url_name, key_name = _variable(protocol, "URL"), _variable(protocol, "KEY")
    url, key = environ.get(url_name, "").strip(), environ.get(key_name, "").strip()
    proxy = environ.get("REVIEWQUEUE_JUDGE_PROXY", "").strip()
    if not url and not key:
        raise JudgeSetupError(f"Set {key_name}, or {url_name} for a server that needs no key.")
    if not re.fullmatch(r"[!-~]*", key):
        raise JudgeSetupError(f"{key_name} holds a space or a character that no key has.")
    address = _address(url_name, url or PROTOCOLS[protocol].default_url)
    azure = _API_VERSION.fullmatch(address.query.decode()) if protocol == "openai" else None
    if address.userinfo or address.fragment or (address.query and not azure):
        # Addresses are logged and shown, so they may not carry secrets.
        raise JudgeSetupError(
            f"{url_name} may not hold a password, ? or #, apart from Azure OpenAI's "
            f"?api-version=VERSION. Use {key_name}."
        )
    return Settings(
        protocol=protocol,
        url=str(address.copy_with(query=None)).rstrip("/"),
        key=key,
        proxy=proxy and str(_address("REVIEWQUEUE_JUDGE_PROXY", proxy)),
        concurrency=math.ceil(_positive(environ, "REVIEWQUEUE_JUDGE_CONCURRENCY", 4)),
        timeout=_positive(environ, "REVIEWQUEUE_JUDGE_TIMEOUT", 60),
        api_version=azure[1] if azure else "",
    )


def _variable(protocol: str, suffix: str) -> str:
    return f"REVIEWQUEUE_{protocol.upper()}_{suffix}"


def _address(name: str, value: str) -> httpx.URL:
    try:
        url = httpx.URL(value)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise JudgeSetupError(f"{name} must be an address that starts with http:// or https://.")
    return url


def _positive(environ: Mapping[str, str], name: str, default: float) -> float:
    try:
        number = float(environ.get(name) or default)
    except ValueError:
        number = 0
    if not 0 < number <= 3600:
        raise JudgeSetupError(f"{name} must be a number above 0 and at most 3600.")
    return number
