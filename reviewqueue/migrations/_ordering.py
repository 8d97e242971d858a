"""Gives stored entries the columns that repeats and the priority order need."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from judges.statistics.chances import OUTSIDE, Chances, Failure
from reviewqueue import keys
from reviewqueue.models.fields import escape

_PAGE = 2_000
_COLUMNS = (
    *("pk", "surface", "surface__mode", "reason", "state", "routine", "request_key", "chunk_id"),
    *("answer__enforced", "answer__erased_at", "pair_key", "claim__text"),
    *("citation", "citation__quote", "citation__passage", "citation__chunk__content"),
)
_UPDATE = (
    "UPDATE reviewqueue_entry"
    " SET repeat_key = %s, scorer = %s, score = %s, tier = %s, expected_faults = %s WHERE id = %s"
)


def fill_entries(apps: Any, editor: Any) -> None:
    entries = apps.get_model("reviewqueue", "Entry").objects.order_by("pk")
    sizes: Counter[int] = Counter()
    last, usual = 0, Chances()
    while page := list(entries.filter(pk__gt=last).values_list(*_COLUMNS, named=True)[:_PAGE]):
        last, rows = page[-1].pk, []
        stopped, scores = _verdicts(apps, page)
        passage_ids = [
            (row.citation in stopped and row.citation__chunk__content) or row.citation__passage
            for row in page
        ]
        texts = _texts(apps, passage_ids)
        for row, passage_id in zip(page, passage_ids, strict=True):
            key = _repeat_key(row, texts.get(passage_id, ""))
            sizes[key] += row.state == "open"
            scorer, score = scores.get(row.citation, ("", None))
            chance = usual.of(Failure(row.reason, scorer, score))
            is_urgent = row.answer__enforced and row.surface__mode == "enforce"
            tier = 0 if is_urgent else 3 if row.routine else 1
            rows.append((key, escape(scorer), score, tier, max(sizes[key], 1) * chance, row.pk))
        with editor.connection.cursor() as cursor:
            cursor.executemany(_UPDATE, rows)
    if editor.connection.vendor == "postgresql":  # It builds no index while checks are pending.
        editor.connection.check_constraints()


def _repeat_key(row: Any, passage: str) -> int:
    if row.claim__text is None or row.answer__erased_at:
        return keys.number(row.pair_key, row.reason)
    passage = passage or row.chunk_id
    return keys.repeat_key(row.surface, row.reason, row.claim__text, passage, row.citation__quote)


def _verdicts(apps: Any, page: Sequence[Any]) -> tuple[set[int], dict[int, tuple[str, Any]]]:
    """The citations that failed provenance, and the latest scorer and score of each."""
    verdicts = apps.get_model("reviewqueue", "Verdict").objects.filter(
        citation__in={row.citation for row in page if row.citation}
    )
    stopped, scores = set(), {}
    columns = ("pk", "citation", "gate", "result", "imported", "judge", "score")
    for _, citation, gate, result, imported, judge, score in sorted(verdicts.values_list(*columns)):
        if (gate, result) == ("provenance", "fail"):
            stopped.add(citation)
        elif gate == "support":
            scorer = (OUTSIDE if imported else "") + judge
            scores[citation] = ("" if score is None else scorer, score)
    return stopped, scores


def _texts(apps: Any, ids: Sequence[int | None]) -> dict[int | None, str]:
    stored = apps.get_model("reviewqueue", "Content").objects.filter(pk__in=set(ids) - {None})
    return {
        pk: zlib.decompress(data).decode("utf-8", "surrogatepass")
        for pk, data in stored.values_list("pk", "data")
        if data
    }
