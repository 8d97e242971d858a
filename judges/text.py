"""Text on its way to a model."""

import re

from judges.base import Pair

_UNSENDABLE = re.compile("[\0\ud800-\udfff]")


def sendable(text: str) -> str:
    """Mark NUL and lone surrogates as unreadable: endpoints and tokenizers choke on them."""
    return _UNSENDABLE.sub("\ufffd", text)


def blank_part(pair: Pair) -> str:
    """Say why there is nothing to judge, or return "" when there is something."""
    if not pair.claim.strip():
        return "The claim is blank."
    return "" if pair.passage.strip() else "The passage is blank."
