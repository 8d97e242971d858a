"""Settings for Python's garbage collector."""

import gc


def collect_less() -> None:
    """Call once the app is loaded. Imports make many objects, and next to no cycles."""
    gc.freeze()  # What is loaded stays, so nothing is gained by looking at it again.
    gc.set_threshold(20_000)
