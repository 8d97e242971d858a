"""Keeping what the priority order sorts by: each entry's tier and its expected faults."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from math import isclose

from django.db import connection
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from judges.statistics import chances
from judges.statistics.chances import Chances, Failure
from reviewqueue.actions import jobs, stepwise
from reviewqueue.models import Answer, Cause, Decision, Entry, Job, Outcome, Surface, Tier
from reviewqueue.queries import repeats
from reviewqueue.queries.fetching import select
from reviewqueue.queries.filters import overdue_on

JOB = "fit_order"
DECISIONS_A_FIT = 50
_MOST_LEARNT_FROM = 5_000  # The newest.
_WORTH_REWRITING = 0.02  # A smaller change hardly moves an entry.
_ROWS_AT_ONCE = 5_000


def tier_of(answer: Answer) -> Tier:
    """Return the tier of a new entry. `set_tiers` has the same rules in SQL."""
    if answer.may_be_held:
        return Tier.URGENT
    if answer.surface.high_stakes:
        return Tier.HIGH_STAKES
    return Tier.COMPLAINED_OF if answer.complained_of else Tier.USUAL


def set_tiers(surface: Surface, entries: QuerySet[Entry]) -> None:
    """Call with entries of this surface, when something has changed that their tier depends on."""
    urgent = overdue_on([surface])
    if surface.enforces:
        urgent |= Q(Exists(Answer.objects.filter(pk=OuterRef("answer"), enforced=True)))
    complained = Case(When(complained_of=True, then=Tier.COMPLAINED_OF), default=Tier.USUAL)
    otherwise = Tier.HIGH_STAKES if surface.high_stakes else complained
    entries.update(tier=Case(When(urgent, then=Tier.URGENT), default=otherwise))


def weigh(entries: Sequence[Entry]) -> None:
    """Set the expected faults of entries that are about to be saved.

    Their earlier repeats are not rewritten. Repeats come up as soon as the first of them does.
    """
    sizes = Counter(repeats.counts(entry.repeat_key for entry in entries))
    sizes.update(entry.repeat_key for entry in entries if entry.is_open and not entry.pk)
    learnt = {surface.pk: Chances(**surface.chances) for surface in {e.surface for e in entries}}
    for entry in entries:
        chance = learnt[entry.surface_id].of(Failure(entry.reason, entry.scorer, entry.score))
        entry.expected_faults = max(sizes[entry.repeat_key], 1) * chance


def count_towards_fit(decision: Decision) -> None:
    """Call with each new single decision. Every fiftieth on a surface owes a fit."""
    [(fitted_up_to, made)] = select(
        "SELECT fitted_up_to, (SELECT COUNT(*) FROM reviewqueue_decision"
        " WHERE surface_id = surface.id AND id > fitted_up_to"
        " AND bulk IS NULL AND repeat_of_id IS NULL)"
        " FROM reviewqueue_surface surface WHERE id = %s",
        decision.surface_id,
    )
    if made >= DECISIONS_A_FIT:
        not_owed_yet = Surface.objects.filter(pk=decision.surface_id, fitted_up_to=fitted_up_to)
        if not_owed_yet.update(fitted_up_to=decision.pk):
            owe_fit(decision.surface_id)


def owe_fit(surface_id: int) -> None:
    if not Job.objects.filter(kind=JOB, surface=surface_id, lease=None, gave_up=False).exists():
        jobs.enqueue(JOB, Job.Lane.INTAKE, {"surface_id": surface_id}, surface_id=surface_id)


def fit(surface: Surface) -> None:
    """Learn from the surface's decisions, and weigh its open entries anew in short steps."""
    made = Decision.objects.filter(surface=surface).single().standing().order_by("-pk")
    columns = ("reason", "entry__scorer", "entry__score", "outcome", "cause__kind")
    decided = [
        # An escalation that blames the judge says that the citation was sound.
        (Failure(*failure), outcome != Outcome.ACCEPT and kind != Cause.Kind.JUDGE)
        for *failure, outcome, kind in made.values_list(*columns)[:_MOST_LEARNT_FROM]
    ]
    recent = surface.entries.order_by("-opened_at").values_list(*Failure._fields)
    learnt = chances.fit(decided, map(Failure._make, recent[:_MOST_LEARNT_FROM]))
    Surface.objects.filter(pk=surface.pk).update(chances=asdict(learnt))
    ids = list(surface.entries.filter(state=Entry.State.OPEN).values_list("pk", flat=True))
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        changes = _changes(ids[start : start + _ROWS_AT_ONCE], learnt)
        stepwise.write(changes, _rewrite, most=_ROWS_AT_ONCE)
        if changes and start + _ROWS_AT_ONCE < len(ids):
            stepwise.give_way()


def _changes(ids: Sequence[int], learnt: Chances) -> list[tuple[float, int]]:
    columns = ("pk", "repeat_key", "expected_faults", *Failure._fields)
    rows = list(Entry.objects.filter(pk__in=ids).values_list(*columns))
    sizes = repeats.counts(row[1] for row in rows)
    return [
        (now, pk)
        for pk, key, before, *failure in rows
        if not isclose(
            now := sizes.get(key, 1) * learnt.of(Failure(*failure)),
            before,
            rel_tol=_WORTH_REWRITING,
        )
    ]


def _rewrite(changes: Sequence[tuple[float, int]]) -> None:
    """Store new expected faults.

    An entry that a reviewer has locked is on its way out, and is not waited for.
    """
    listed = Entry.objects.filter(pk__in=[pk for _, pk in changes])
    free = set(listed.select_for_update(skip_locked=True, no_key=True).values_list("pk", flat=True))
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE reviewqueue_entry SET expected_faults = %s WHERE id = %s",
            [change for change in changes if change[1] in free],
        )
