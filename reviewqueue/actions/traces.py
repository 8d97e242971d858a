"""Reading whole traces into answers, and letting their spans go."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from citations.formats import Options
from citations.formats.items import Item
from citations.formats.reading import outcome
from citations.formats.traces import read_safely
from citations.traces import NoAnswer, TraceReading
from citations.traces.spans import unpack
from reviewqueue import keys, right_of_way
from reviewqueue.actions import intake, stepwise
from reviewqueue.actions.spans import KEPT
from reviewqueue.models import Answer, Trace, TracePart
from reviewqueue.queries.intake import read_options
from reviewqueue.queries.surfaces import by_name

# Fewer on SQLite than an import's, because traces keep coming while people review.
_AT_ONCE = {"postgresql": 200, "sqlite": 30}
_BYTES_AT_ONCE = 4_000_000


@dataclass
class _Read:
    trace: Trace
    reading: TraceReading
    items: intake.Batch = field(default_factory=intake.Batch)


def read_some(due_at: datetime) -> bool:
    """Read one batch of the traces that are due, and say whether there was any."""
    due = Trace.objects.filter(due_at=due_at).order_by("pk")[: _AT_ONCE[connection.vendor]]
    traces, size = [], 0
    for trace in due:
        traces.append(trace)
        if (size := size + trace.size) > _BYTES_AT_ONCE:
            break
    parts = defaultdict(list)
    for pk, data in (
        TracePart.objects.filter(trace__in=traces).order_by("pk").values_list("trace", "data")
    ):
        parts[pk].append(bytes(data))
    options = read_options()
    if reads := [_read(trace, parts[trace.pk], options) for trace in traces]:
        right_of_way.give()
        _store(reads)
    return bool(traces)


def _read(trace: Trace, parts: list[bytes], options: Options) -> _Read:
    right_of_way.give()
    read = _Read(trace, read_safely(unpack(parts), trace.surface_name))
    for record in read.reading.records:
        item = Item(str(trace.pk), record | {"surface": trace.surface_name})
        intake.check_into(read.items, outcome(item, options), {})
    return read


@transaction.atomic
def _store(reads: list[_Read]) -> None:
    """Store the answers of traces.

    A trace that gained a span meanwhile is left to the job that came with it.
    """
    locked = Trace.objects.filter(pk__in=[read.trace.pk for read in reads]).order_by("pk")
    as_now = set(locked.select_for_update().values_list("pk", "spans", "due_at"))
    reads = [it for it in reads if (it.trace.pk, it.trace.spans, it.trace.due_at) in as_now]
    # The sender's right was checked when the spans were acknowledged.
    tally = intake.store(intake.Batch([item for read in reads for item in read.items.items]), None)
    refusals = {refusal.place: refusal.message for refusal in tally.refusals}
    surfaces = by_name({read.trace.surface_name for read in reads})
    request_keys = {}
    for read in reads:
        trace, records = read.trace, read.reading.records
        trace.surface = surfaces.get(trace.surface_name)
        if records and trace.surface_id:
            request_keys[trace.pk] = keys.request_key(
                trace.surface_id, str(records[-1]["request_id"]).strip()
            )
    stored = Answer.objects.filter(request_key__in=request_keys.values(), identity="")
    answers = {
        key: (pk, at) for key, pk, at in stored.values_list("request_key", "pk", "erased_at")
    }
    for read in reads:
        answer_id, erased_at = answers.get(request_keys.get(read.trace.pk, -1), (None, None))
        _conclude(read, answer_id, erased_at, refusals.get(str(read.trace.pk), ""))
    changed = ["surface", "state", "due_at", "convention", "cause", "detail", "answer"]
    traces = [read.trace for read in reads]
    Trace.objects.bulk_create(
        traces, update_conflicts=True, unique_fields=["id"], update_fields=changed
    )
    TracePart.objects.filter(
        trace__in=[it for it in traces if it.state != Trace.State.UNANSWERED]
    ).delete()


def _conclude(read: _Read, answer_id: int | None, erased_at: datetime | None, refusal: str) -> None:
    trace = read.trace
    trace.due_at, trace.convention = None, read.reading.convention
    is_a_conflict = refusal.startswith("Conflict") and trace.request_id != trace.trace_id
    if erased_at:
        trace.state = Trace.State.ERASED
    elif answer_id and not is_a_conflict:
        trace.state, trace.answer_id = Trace.State.ANSWERED, answer_id
    else:
        trace.state = Trace.State.UNANSWERED
        trace.cause, trace.detail = (
            read.reading.cause or NoAnswer.REFUSED,
            read.reading.detail or refusal,
        )


def erase(traces: QuerySet[Trace]) -> None:
    """Erase the traces' text. Their rows stay, so that spans which arrive later are dropped."""
    stepwise.write(list(traces.order_by("pk").values_list("pk", flat=True)), _erase)


def _erase(ids: Sequence[int]) -> None:
    locked = Trace.objects.filter(pk__in=ids).exclude(state=Trace.State.ANSWERED).order_by("pk")
    ids = list(locked.select_for_update().values_list("pk", flat=True))
    Trace.objects.filter(pk__in=ids).update(
        state=Trace.State.ERASED, due_at=None, cause="", detail=""
    )
    TracePart.objects.filter(trace__in=ids).delete()


def forget_old() -> datetime | None:
    """Returns when the next is due to go."""
    read = Trace.objects.filter(due_at=None)
    old = read.filter(last_at__lte=timezone.now() - KEPT)
    ids = list(old.order_by("pk").values_list("pk", flat=True))
    stepwise.write(ids, lambda some: old.filter(pk__in=some).delete())
    oldest = Trace.objects.order_by("last_at").values_list("last_at", flat=True).first()
    return oldest and oldest + KEPT
