"""Reading settings from the environment. A bad value becomes a system check, not a traceback."""

import os
import secrets
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path

T = TypeVar("T")

problems: dict[str, str] = {}


def read(name: str, parse: Callable[[str], T], default: T, expected: str) -> T:
    text = os.environ.get(name, "").strip()
    if not text:
        return default
    try:
        return parse(text)
    except (ValueError, LookupError, OSError):
        # The value itself may hold a password, so it is not repeated.
        problems[name] = expected
        return default


def count(name: str, default: int, least: int = 1) -> int:
    def parse(text: str) -> int:
        if int(text) < least:
            raise ValueError(text)
        return int(text)

    return read(name, parse, default, "a whole number above zero" if least else "a whole number")


def flag(name: str, default: bool = False) -> bool:
    words = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
    return read(name, lambda text: words[text.lower()], default, "true or false")


def items(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def home() -> Path:
    return Path(os.environ.get("REVIEWQUEUE_HOME") or user_data_path("reviewqueue")).expanduser()


def make_home(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def stored_secret(home: Path) -> str:
    """Return the data folder's secret key, made on first use."""
    path = home / "secret-key"
    if not path.exists():
        make_home(home)
        draft = home / f"secret-key.{secrets.token_hex(8)}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        draft.replace(path)
    return path.read_text().strip()
