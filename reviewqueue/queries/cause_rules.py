"""What a cause's rules match, which of them a user may see, and which its entries suggest."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet

from citations.reasons import Gate
from reviewqueue.models import Cause, Entry, User
from reviewqueue.models.causes import Rule, gate_of
from reviewqueue.queries.causes import FAILED

_MOST_OFFERED = 5
_ANSWERS_TO_BLAME_A_SOURCE = 3


def rules_of(cause: Cause) -> list[Rule]:
    return list(cause.rules.select_related("surface").order_by("pk"))


def any_of(parts: Iterable[Q]) -> Q:
    return reduce(or_, parts, Q(pk__in=[]))


def matched_by(rules: Iterable[Rule]) -> Q:
    return any_of(Q(**rule.columns) for rule in rules)


def matched_after_fix(rules: Iterable[Rule]) -> Q:
    return any_of(Q(**rule.columns_after_fix) for rule in rules)


def linked_by(rules: Sequence[Rule]) -> Q:
    """For one cause's rules: what they match, before its fix or after."""
    if rules and (fixed_at := rules[0].cause.fixed_at):
        return matched_by(rules) | matched_after_fix(rules) & Q(given_at__gt=fixed_at)
    return matched_by(rules)


def failures(user: User) -> QuerySet[Entry]:
    return Entry.objects.filter(user.scope(), state__in=FAILED)


def may_edit(rule: Rule, user: User) -> bool:
    return user.surface_ids is None or rule.surface_id in user.surface_ids


def shown_to(user: User, rules: Iterable[Rule]) -> list[Rule]:
    """A rule for all surfaces may name another's model or source, so it must match theirs."""
    return [
        rule
        for rule in rules
        if may_edit(rule, user)
        or (not rule.surface_id and Entry.objects.filter(user.scope(), **rule.columns).exists())
    ]


def offered_rules(cause: Cause, user: User) -> list[dict[str, str]]:
    """A rule for each reason and surface among its entries, with what else those all share."""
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
    """A provenance fault is a bug, which a fix ends. Support only ever gets better or worse."""
    gates = {rule.gate for rule in rules} - {Gate.OTHER}
    return gates == {Gate.PROVENANCE} if gates else cause.kind == Cause.Kind.TRUNCATION
