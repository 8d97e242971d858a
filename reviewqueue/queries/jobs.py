from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from reviewqueue.models import Job

_SOON = timedelta(seconds=20)


class Lane(NamedTuple):
    name: str
    counts: dict[str, int]  # By state.
    due_since: datetime | None


def imminent() -> QuerySet[Job]:
    """List the jobs that are running, due, or waiting only briefly."""
    soon = max(_SOON, timedelta(seconds=settings.TRACE_WAIT + 1))
    return Job.objects.filter(Q(lease__isnull=False) | Q(due_at__lte=timezone.now() + soon))


def given_up() -> QuerySet[Job]:
    return Job.objects.filter(gave_up=True)


def lanes(jobs: QuerySet[Job]) -> list[Lane]:
    due = Q(due_at__lte=timezone.now())
    states = {
        "due": due,
        "running": ~due & Q(lease__isnull=False),
        "waiting": ~due & Q(lease=None, gave_up=False),
        "failed": Q(gave_up=True),
    }
    counts = {state: Count("pk", filter=condition) for state, condition in states.items()}
    rows: Any = jobs.values("lane").annotate(**counts, since=Min("due_at", filter=due))
    found = {
        row["lane"]: Lane(row["lane"], {state: row[state] for state in states}, row["since"])
        for row in rows
    }
    return [found.get(name, Lane(name, dict.fromkeys(states, 0), None)) for name in Job.Lane.values]
