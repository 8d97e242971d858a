"""From a judge's name to the judge."""

import os
import threading
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec

from judges.base import Judge, JudgeSetupError, Thresholds
from judges.chat.connection import Connection
from judges.chat.judge import ChatJudge
from judges.chat.protocols import PROTOCOLS
from judges.chat.settings import Settings, read_settings
from judges.local.judge import LocalJudge
from judges.local.model import INSTALL_HINT, EntailmentModel
from judges.local.recipes import DEFAULT_MODEL

_NAMES = "openai:MODEL, anthropic:MODEL, local, local:NAME_OR_FOLDER or none"
_building = threading.Lock()  # `cache` alone lets two threads each build their own.
_connection = cache(Connection)
_model = cache(EntailmentModel)


def default_name(environ: Mapping[str, str] = os.environ) -> str:
    """Return REVIEWQUEUE_JUDGE, or without it `local` where that is installed, or else `none`."""
    return environ.get("REVIEWQUEUE_JUDGE", "").strip() or ("local" if _has_local() else "none")


def load(
    name: str, environ: Mapping[str, str] = os.environ, thresholds: Thresholds | None = None
) -> Judge | None:
    """Return the judge of that name, or None for `none`.

    Nothing is loaded or called until it judges.

    Judges may be shared between threads. `thresholds` replaces the local judge's own. A chat judge
    takes only thresholds with no `partial`, and uses them on the replies that have a score.
    """
    name = name.strip()
    kind, colon, model = (part.strip() for part in name.partition(":"))
    if name == "none":
        return None
    if kind not in ("local", *PROTOCOLS) or not name.isprintable():
        raise JudgeSetupError(f"There is no judge called {name!r}. Use {_NAMES}.")
    if not model and (colon or kind != "local"):
        raise JudgeSetupError(f"The judge {name!r} names no model. Write it as {kind}:MODEL.")
    if kind == "local" and not _has_local():
        raise JudgeSetupError(INSTALL_HINT)
    with _building:
        if kind == "local":
            return LocalJudge(name, _model(model or DEFAULT_MODEL), thresholds)
        own = thresholds if thresholds and thresholds.partial is None else None
        return _chat_judge(name, model, read_settings(kind, environ), own)


@cache
def _chat_judge(
    name: str, model: str, settings: Settings, thresholds: Thresholds | None
) -> ChatJudge:
    return ChatJudge(name, model, _connection(settings), thresholds)


def _has_local() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))
