"""Keeping the spans of an OTLP request until their traces are whole."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from citations.formats.parse import LONGEST_REQUEST_ID, LONGEST_SURFACE
from citations.formats.traces import over_limit
from citations.traces import NoAnswer, Step
from citations.traces.answers import surface_named
from citations.traces.spans import Kind, pack
from citations.traces.values import label
from reviewqueue import keys, locks
from reviewqueue.actions import jobs
from reviewqueue.actions.inserting import insert, unsaved
from reviewqueue.models import Job, Surface, Trace, TracePart, User
from reviewqueue.queries.surfaces import by_name
from reviewqueue.roles import Right

READING_JOB, FORGETTING_JOB = "read_traces", "forget_traces"
WITHOUT_A_ROOT = timedelta(minutes=10)
KEPT = timedelta(days=3)

_AT_ONCE = 500  # Traces in one transaction.
_CHANGED = [field.name for field in Trace._meta.fields if field.name not in ("id", "key")]


@dataclass
class Rejection:
    spans: int
    why: str
    is_forbidden: bool


class _Arriving:
    """One trace's share of a request, made ready before the transaction."""

    def __init__(self, steps: list[Step], sender: User, only_surface: str) -> None:
        self.trace_id, self.spans = steps[0].trace_id, len(steps)
        scope = None if sender.surface_ids is None else sorted(sender.surface_ids)
        self.key = keys.number(self.trace_id, scope)
        self.data, self.size = pack(steps)
        self.digest = int.from_bytes(hashlib.blake2b(self.data, digest_size=7).digest())
        self.has_root = any(step.is_root for step in steps)
        own_ids = (label(step.fields.get("request_id")) for step in steps)
        self.request_id = next(filter(None, own_ids), "")[:LONGEST_REQUEST_ID]
        own, service = surface_named(steps)
        calls = any(step.kind in (Kind.CALL, Kind.MESSAGE) for step in steps)
        self.naming, name = max(
            (naming, name)
            for naming, name in (
                (Trace.Naming.ATTRIBUTE, own),
                (Trace.Naming.TOKEN, only_surface),
                (Trace.Naming.CALLING_SERVICE if calls else Trace.Naming.ANY_SERVICE, service),
                (Trace.Naming.NOTHING, "default"),
            )
            if name
        )
        self.surface_name = name[:LONGEST_SURFACE].strip()


def receive(steps: Sequence[Step], sender: User) -> list[Rejection]:
    """Store the steps and return the rejections. The rest is committed when this returns."""
    sender.require(Right.IMPORT)
    by_trace = defaultdict(list)
    for step in steps:
        by_trace[step.trace_id].append(step)
    limited_to = list(Surface.objects.filter(pk__in=sender.surface_ids or ()))
    only_surface = limited_to[0].name if len(limited_to) == 1 else ""
    arriving = [_Arriving(own, sender, only_surface) for own in by_trace.values()]
    return [
        rejection
        for start in range(0, len(arriving), _AT_ONCE)
        for rejection in _keep(arriving[start : start + _AT_ONCE], sender)
    ]


@transaction.atomic
def _keep(arriving: list[_Arriving], sender: User) -> list[Rejection]:
    locks.lock_spans()
    now, surfaces = timezone.now(), by_name({it.surface_name for it in arriving})
    stored = Trace.objects.filter(key__in=[it.key for it in arriving]).order_by("pk")
    known = {trace.key: trace for trace in stored.select_for_update()}
    had = set(TracePart.objects.filter(trace__in=known.values()).values_list("trace", "digest"))
    changed, parts, rejections = [], [], []
    for part in arriving:
        trace = known.get(part.key) or _new(part, now)
        if part.naming > trace.naming or not trace.pk:
            trace.naming, trace.surface_name = part.naming, part.surface_name
            trace.surface = surfaces.get(part.surface_name)
        if sender.surface_ids is not None and trace.surface_id not in sender.surface_ids:
            rejections.append(Rejection(part.spans, _forbidden(trace), is_forbidden=True))
            _close_if_kept(known.get(part.key), _forbidden(trace))
        elif _takes_more(trace) and (trace.pk, part.digest) not in had:
            changed.append(trace)
            if why := _add(trace, part, now):
                rejections.append(Rejection(part.spans, why, is_forbidden=False))
            else:
                parts.append((trace, part))
    _save(changed, parts)
    return rejections


def _new(part: _Arriving, now: datetime) -> Trace:
    ids = {"key": part.key, "trace_id": part.trace_id, "request_id": part.trace_id}
    return unsaved(Trace, **ids, naming=Trace.Naming.NOTHING, first_at=now)


def _forbidden(trace: Trace) -> str:
    return (
        f"The token is limited to other surfaces than {trace.surface_name!r}. "
        "Set the resource attribute reviewqueue.surface to one of its own."
    )


def _close_if_kept(trace: Trace | None, why: str) -> None:
    """Close a waiting trace as refused.

    Its earlier spans named no surface, and would be read as those of the token's own.
    """
    if trace and trace.state == Trace.State.WAITING:
        Trace.objects.filter(pk=trace.pk).update(
            state=Trace.State.UNANSWERED, cause=NoAnswer.REFUSED, detail=why, due_at=None
        )
        trace.parts.all().delete()


def _takes_more(trace: Trace) -> bool:
    is_open = trace.state in (Trace.State.WAITING, Trace.State.UNANSWERED)
    return is_open and trace.cause != NoAnswer.TOO_LARGE


def _add(trace: Trace, part: _Arriving, now: datetime) -> str:
    """Returns why the trace is now too large, if it is."""
    trace.spans, trace.size, trace.last_at = trace.spans + part.spans, trace.size + part.size, now
    trace.has_root |= part.has_root
    trace.request_id = part.request_id or trace.request_id
    if why := over_limit(trace.spans, trace.size, settings.LIMITS):
        trace.state, trace.cause, trace.detail = Trace.State.UNANSWERED, NoAnswer.TOO_LARGE, why
        trace.due_at = None
        return why
    due = now + timedelta(seconds=settings.TRACE_WAIT + bool(settings.TRACE_WAIT))
    if not trace.has_root:
        due = max(due, trace.first_at + WITHOUT_A_ROOT)
    trace.state, trace.cause, trace.detail = Trace.State.WAITING, "", ""
    trace.due_at = due.replace(microsecond=0)
    return ""


def _save(changed: list[Trace], parts: list[tuple[Trace, _Arriving]]) -> None:
    known = [trace for trace in changed if trace.pk]
    insert([trace for trace in changed if not trace.pk])
    Trace.objects.bulk_create(
        known, update_conflicts=True, unique_fields=["id"], update_fields=_CHANGED
    )
    insert([unsaved(TracePart, trace_id=it.pk, digest=p.digest, data=p.data) for it, p in parts])
    if too_large := [trace for trace in known if trace.cause == NoAnswer.TOO_LARGE]:
        TracePart.objects.filter(trace__in=too_large).delete()
    for due_at in {trace.due_at for trace in changed if trace.due_at}:
        # Locked, so that no worker takes it before these traces are committed.
        owed = Job.objects.filter(lane=Job.Lane.INTAKE, priority=0, due_at=due_at, kind=READING_JOB)
        arguments = {"due": int(due_at.timestamp())}
        if not owed.filter(lease=None, arguments=arguments).select_for_update()[:1]:
            jobs.enqueue(READING_JOB, Job.Lane.INTAKE, arguments, due_at=due_at)
    forgetting = Job.objects.filter(lane=Job.Lane.INTAKE, due_at__isnull=False, kind=FORGETTING_JOB)
    if changed and not forgetting.exists():
        jobs.enqueue(FORGETTING_JOB, Job.Lane.INTAKE, {}, due_at=timezone.now() + KEPT)
