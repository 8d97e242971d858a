"""What a cause's rules match, which of them a user may see, and which its entries suggest."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet

from citations.reasons import Gate
from reviewqueue.models import Cause, Entry, Job, User
from reviewqueue.models.causes import Rule, gate_of
from reviewqueue.queries.causes import FAILED

LINKING_JOB = "link_cause"

_OPEN = Q(state__in=Entry.UNDECIDED)  # Entries that were set aside count for causes too.
_MOST_OFFERED = 5
_ANSWERS_TO_BLAME_A_SOURCE = 3


def rules_of(cause: Cause) -> list[Rule]:
    return list(cause.rules.select_related("surface").order_by("pk"))


def editable_rule(cause: Cause, user: User, rule_id: int | None) -> Rule | None:
    return next((r for r in rules_of(cause) if r.pk == rule_id and may_edit(r, user)), None)


def precedence(rule: Rule) -> tuple[bool, int, int]:
    """Sort rules: that of a live cause first, then the narrowest, then the newest."""
    return rule.cause.state not in Cause.LIVE, -len(rule.columns), -rule.pk


def any_of(parts: Iterable[Q]) -> Q:
    return reduce(or_, parts, Q(pk__in=[]))


def matched_by(rules: Iterable[Rule]) -> Q:
    return any_of(Q(**rule.columns) for rule in rules)


def matched_after_fix(rules: Iterable[Rule]) -> Q:
    return any_of(Q(**rule.columns_after_fix) for rule in rules)


def linked_by(rules: Sequence[Rule]) -> Q:
    """Match the entries that one cause's rules link, before its fix or after."""
    if rules and (fixed_at := rules[0].cause.fixed_at):
        return matched_by(rules) | matched_after_fix(rules) & Q(given_at__gt=fixed_at)
    return matched_by(rules)


def free_for(cause: Cause) -> Q:
    """Match the entries that a cause's rules may link.

    A new rule takes no entry from a cause that somebody is working on.
    """
    if cause.state not in Cause.LIVE:
        return Q(cause=None)
    return Q(cause=None) | Q(cause__in=Cause.objects.exclude(state__in=Cause.LIVE))


def out_of_line(cause: Cause) -> QuerySet[Entry]:
    """Return the open entries that the cause's rules have yet to link, or to let go."""
    matches = linked_by(rules_of(cause))
    return Entry.objects.filter(_OPEN, Q(cause=cause) & ~matches | matches & free_for(cause))


def left_by_merges(cause: Cause) -> QuerySet[Entry]:
    merged = list(cause.merged.values_list("pk", flat=True))
    return Entry.objects.filter(Q(cause__in=merged) | Q(rule_cause__in=merged))


def to_link(cause: Cause) -> QuerySet[Entry]:
    """List the entries that a job has yet to link, which is none unless that job is owed."""
    if not Job.objects.filter(kind=LINKING_JOB, arguments={"cause_id": cause.pk}).exists():
        return Entry.objects.none()
    return out_of_line(cause) | left_by_merges(cause)


def reach_of(rule: Rule, user: User) -> tuple[int, int]:
    """Say how many open entries a rule links, and how many more it matches that other causes
    have.
    """
    matched = Entry.objects.filter(user.scope(), _OPEN, linked_by([rule]))
    linked = matched.filter(Q(cause=rule.cause) | free_for(rule.cause)).count()
    return linked, matched.count() - linked


def reaches_beyond(cause: Cause, user: User) -> bool:
    """Say whether a cause has, or is about to link, anything on a surface that this user cannot
    see.
    """
    if user.surface_ids is None:
        return False
    rules = rules_of(cause)
    entries = Entry.objects.filter(Q(cause=cause) | _OPEN & linked_by(rules) & free_for(cause))
    return (
        any(rule.surface_id and not user.sees(rule.surface_id) for rule in rules)
        or entries.exclude(user.scope()).exists()
    )


def failures(user: User) -> QuerySet[Entry]:
    return Entry.objects.filter(user.scope(), state__in=FAILED)


def may_edit(rule: Rule, user: User) -> bool:
    return user.surface_ids is None or rule.surface_id in user.surface_ids


def shown_to(user: User, rules: Iterable[Rule]) -> list[Rule]:
    """List the rules that a user may see.

    A rule for all surfaces may name another's model or source, so it must match theirs.
    """
    return [
        rule
        for rule in rules
        if may_edit(rule, user)
        or (not rule.surface_id and Entry.objects.filter(user.scope(), **rule.columns).exists())
    ]


def offered_rules(cause: Cause, user: User) -> list[dict[str, str]]:
    """Return a rule for each reason and surface among its entries, with what else those all
    share.
    """
    shared = ("suspect", "assembly_version", "source_id")
    groups = (
        failures(user)
        .filter(cause=cause)
        .values("reason", "surface__name")
        .annotate(
            answers=Count("request_key", distinct=True),
            **{f"least_{name}": Min(name) for name in shared},
            **{f"most_{name}": Max(name) for name in shared},
        )
        .order_by("-answers", "reason", "surface__name")
    )
    offered = []
    for group in groups[:_MOST_OFFERED]:
        row: dict[str, Any] = dict(group)
        same = {n: row[f"most_{n}"] for n in shared if row[f"least_{n}"] == row[f"most_{n}"] != ""}
        if gate_of(row["reason"], "") == Gate.PROVENANCE:
            same.pop("suspect", None)  # It follows from the reason.
        if row["answers"] < _ANSWERS_TO_BLAME_A_SOURCE or cause.kind == Cause.Kind.TRUNCATION:
            same.pop("source_id", None)
        offered.append({"reason": row["reason"], "surface": row["surface__name"], **same})
    return offered


def should_be_total(cause: Cause, rules: Iterable[Rule]) -> bool:
    """Say whether a fix should end these failures altogether.

    A provenance fault is a bug, which a fix ends. Support only ever gets better or worse.
    """
    gates = {rule.gate for rule in rules} - {Gate.OTHER}
    return gates == {Gate.PROVENANCE} if gates else cause.kind == Cause.Kind.TRUNCATION
