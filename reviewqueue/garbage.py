"""Settings for Python's garbage collector."""

import gc


def collect_less() -> None:
    """Call once the app is loaded. An import otherwise spends a fifth of its time collecting."""
    gc.freeze()  # What is loaded stays, so nothing is gained by looking at it again.
    gc.set_threshold(20_000)
