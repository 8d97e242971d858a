"""Slack messages. Each is a digest: a few lines, with how often each thing happened."""

import html
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypedDict

from django.conf import settings

from reviewqueue.templating import printable

MOST_LINES = 15


class Digest(TypedDict):
    lines: dict[str, int]
    more: int  # Events whose lines did not fit.


def line(text: str, path: str = "") -> str:
    """Build an escaped line for Slack, so that nothing a user wrote becomes a link or a mention."""
    escaped = html.escape(printable(" ".join(text.split())), quote=False)
    return f"{escaped} <{settings.SITE_URL}{path}|Open>" if path and settings.SITE_URL else escaped


def digest(lines: Iterable[str]) -> Digest:
    return merge([{"lines": Counter(lines), "more": 0}])


def merge(digests: Iterable[Digest]) -> Digest:
    counts: Counter[str] = Counter()
    more = 0
    for one in digests:
        counts.update(one["lines"])
        more += one["more"]
    kept = dict(list(counts.items())[:MOST_LINES])
    return {"lines": kept, "more": more + counts.total() - sum(kept.values())}


def message(told: Digest) -> dict[str, Any]:
    lines = [
        text if count == 1 else f"{text} (× {count:,})" for text, count in told["lines"].items()
    ]
    if told["more"]:
        lines.append(f"And {told['more']:,} more.")
    return {
        "text": "\n".join(lines),
        "blocks": [
            {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
            for text in lines
        ],
        "unfurl_links": False,
        "unfurl_media": False,
    }
