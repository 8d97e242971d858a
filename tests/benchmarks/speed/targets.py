"""The figures as ratios, each against its target."""

from functools import reduce
from operator import getitem

# What is measured, the two figures whose ratio it is, and the least or most that it may be.
_BESIDE_THE_PEER = (
    ("Decisions", "ours.by_api.decisions_per_s", "peer.by_api.decisions_per_s", 12),
    ("Queue page", "peer.indexed_list.median_ms", "ours.queue_page.median_ms", 4),
    ("Queue page, to the stock list", "peer.list.median_ms", "ours.queue_page.median_ms", 100),
    ("List", "peer.indexed_list.median_ms", "ours.list.median_ms", 4),
    ("List, to the stock list", "peer.list.median_ms", "ours.list.median_ms", 100),
    ("Import", "ours.records_per_s", "peer.records_per_s", 2),
    ("Web memory", "peer.web_mb", "ours.web_mb", 4),
    ("Key to next entry", "peer.key_to_next.median_ms", "ours.key_to_next.median_ms", 10),
)  # fmt: skip
_AT_LEAST = tuple(
    (name, f"compare.{above}", f"compare.{below}", target)
    for name, above, below, target in _BESIDE_THE_PEER
)
_AT_MOST = tuple(
    (f"{step}, {size}", f"growth.{size}.{step}.median_ms", f"growth.small.{step}.median_ms", 1.5)
    for size in ("large", "crowded")
    for step in ("next", "decision", "queue_page")
)


def verdicts(results):
    for rows, bound in ((_AT_LEAST, "at least"), (_AT_MOST, "at most")):
        for name, above, below, target in rows:
            try:
                ratio = _figure(results, above) / _figure(results, below)
            except KeyError:
                yield f"{name:32} not measured"
                continue
            is_met = ratio >= target if rows is _AT_LEAST else ratio <= target
            yield f"{name:32}{ratio:7.2f} times, {bound} {target}: {'met' if is_met else 'MISSED'}"


def _figure(results, path):
    return reduce(getitem, path.split("."), results)
