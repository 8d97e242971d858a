from collections.abc import Callable

HANDLERS: dict[str, Callable[..., None]] = {}
