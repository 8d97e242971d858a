"""Noticing that a fixed cause is back."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from reviewqueue.actions import history, jobs, notices
from reviewqueue.models import Cause, Entry, Event, Job
from reviewqueue.models.causes import Rule
from reviewqueue.models.notices import Notice
from reviewqueue.queries.accounts import operator
from reviewqueue.queries.cause_rules import rules_of
from reviewqueue.queries.fixes import Fix

_WATCH = "watch_cause"


def note_failures(cause: Cause, rules: Sequence[Rule], entries: Sequence[Entry]) -> None:
    """Call during intake, with entries that match the rules of a fixed cause."""
    if not (fix := Fix.of(cause, rules, operator())):
        return
    since = [entry for entry in entries if entry.dated and entry.given_at > fix.at]
    if cause.total_fix:
        older = fix.older_among({entry.assembly_version for entry in since})
        if first := next((e for e in since if e.assembly_version not in older), None):
            _regress(cause, first)
    elif since and (cause.rate_limit is not None or cause.weekly_limit is not None):
        arguments = {"cause_id": cause.pk}  # A rate takes too long to work out during intake.
        if not jobs.due(Job.Lane.INTAKE).filter(kind=_WATCH, arguments=arguments).exists():
            jobs.enqueue(_WATCH, Job.Lane.INTAKE, arguments)


def watch(cause_id: int) -> None:
    """Mark the cause regressed if all that has been seen since its fix says so."""
    cause = Cause.objects.filter(pk=cause_id, state=Cause.State.FIXED, merged_into=None).first()
    if not cause or not (fix := Fix.of(cause, rules_of(cause), operator())):
        return
    first = fix.seen_again().order_by("given_at", "pk").first()
    if first and (cause.total_fix or fix.passes_its_limit()):
        _regress(cause, first)


@transaction.atomic(savepoint=False)
def _regress(cause: Cause, first: Entry) -> None:
    same_fix = Cause.objects.filter(pk=cause.pk, state=Cause.State.FIXED, fixed_at=cause.fixed_at)
    if not same_fix.update(state=Cause.State.REGRESSED, regressed_at=timezone.now()):
        return
    cause.refresh_from_db()
    why = "seen again" if cause.total_fix else "over its limit; first seen again"
    summary = f"Regressed: {why} in entry {first}"
    history.log(Event.Topic.CAUSES, summary, None, surface=first.surface, cause=cause)
    notices.tell_owner(cause, Notice.Event.REGRESSED)
