"""Settings for how a process gets and frees its memory."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8


def collect_less() -> None:
    """Call once the app is loaded. Imports make many objects, and next to no cycles."""
    gc.freeze()  # What is loaded stays, so nothing is gained by looking at it again.
    gc.set_threshold(20_000)


def share_one_heap() -> None:
    """Call before threads start. glibc gives each a heap, which stays as large as it ever was."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
