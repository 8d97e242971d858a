"""Rules link entries to causes. They never decide."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from reviewqueue import locks
from reviewqueue.actions import cause_returns, history
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Cause, Decision, Entry, Event, Surface, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.cause_rules import linked_by, may_edit, rules_of
from reviewqueue.queries.causes import FAILED
from reviewqueue.roles import Right

MOST_RULES = 20


def apply(entries: Sequence[Entry]) -> None:
    """Call with saved entries that are new or reopened, or have a new reason or suspect."""
    if not entries:
        return
    surfaces = {entry.surface_id for entry in entries}
    rules = Rule.objects.filter(Q(surface=None) | Q(surface__in=surfaces)).select_related("cause")
    matches: dict[Entry, list[Rule]] = defaultdict(list)
    for rule in sorted(rules, key=_precedence):
        for entry in _matching(rule, entries):
            matches[entry].append(rule)
    _link((entry, next((r.cause_id for r in matches[entry]), None)) for entry in entries)
    fixed = {rule.cause for rule in rules if rule.cause.state == Cause.State.FIXED}
    for cause in sorted(fixed, key=lambda cause: cause.pk):
        own = [rule for rule in rules if rule.cause == cause]
        found = [e for e in entries if e.state in FAILED and any(r in own for r in matches[e])]
        cause_returns.note_failures(cause, own, found)


def _precedence(rule: Rule) -> tuple[bool, int, int]:
    """A live cause first, then the narrowest rule, then the newest."""
    return rule.cause.state not in Cause.LIVE, -len(rule.columns), -rule.pk


def _matching(rule: Rule, entries: Sequence[Entry]) -> list[Entry]:
    fixed_at = rule.cause.fixed_at
    before, after = rule.columns.items(), rule.columns_after_fix.items()
    return [
        entry
        for entry in entries
        if all(
            getattr(entry, name) == value
            for name, value in (after if fixed_at and entry.given_at > fixed_at else before)
        )
    ]


def _link(wanted: Iterable[tuple[Entry, int | None]]) -> None:
    changed = defaultdict(list)
    for entry, cause_id in wanted:
        if cause_id != entry.rule_cause_id:
            if entry.is_open or not entry.cause_id:  # A decided entry stays with its cause.
                entry.cause_id = cause_id
            entry.rule_cause_id = cause_id
            changed[entry.cause_id, cause_id].append(entry.pk)
    for (cause_id, rule_cause_id), ids in changed.items():
        Entry.objects.filter(pk__in=ids).update(cause=cause_id, rule_cause=rule_cause_id)


def lock_with_entries(*causes: Cause) -> None:
    """Take before moving entries between causes. The causes are read again."""
    locks.lock_intake(Surface.objects.values_list("pk", flat=True))
    affected = Entry.objects.filter(Q(cause__in=causes) | Q(state=Entry.State.OPEN))
    locks.lock_requests(affected.values_list("request_key", flat=True))
    for cause in sorted(causes, key=lambda cause: cause.pk):
        lock(cause)


def lock(cause: Cause) -> None:
    cause.refresh_from_db(from_queryset=Cause.objects.select_for_update(no_key=True))
    if cause.merged_into_id:
        raise ConflictError(f"Cause {cause.pk} has been merged into cause {cause.merged_into_id}.")


@transaction.atomic
def set_rules(cause: Cause, user: User, wanted: Sequence[Conditions]) -> None:
    """Replace the rules that this user may edit, and link or unlink open entries to suit."""
    user.require(Right.MANAGE_CAUSES)
    lock_with_entries(cause)
    drafts = [draft(cause, user, conditions) for conditions in wanted]
    for rule in rules_of(cause):
        if may_edit(rule, user) and rule.columns not in [new.columns for new in drafts]:
            _remove(rule, user)
    add(cause, user, drafts)
    cause_returns.watch(cause.pk)


@transaction.atomic
def withdraw(undone: Decision, user: User) -> None:
    """Remove the rules that came with an escalated proposal, once all of it is undone."""
    rules = Rule.objects.filter(bulk=undone.bulk).select_related("cause", "surface")
    if not undone.bulk or not (first := rules.first()):
        return
    lock_with_entries(first.cause)
    if not Decision.objects.filter(bulk=undone.bulk).standing().exists():
        for rule in rules:
            _remove(rule, user)
        _relink(first.cause)


def _relink(cause: Cause) -> None:
    """Bring the open entries in line with this cause's changed rules."""
    entries = Entry.objects.filter(state=Entry.State.OPEN)
    rules = rules_of(cause)
    unmatched = entries.filter(cause=cause).exclude(linked_by(rules))
    freed = unmatched.update(cause=None, rule_cause=None)
    others = Rule.objects.exclude(cause=cause).select_related("cause") if freed else ()
    for rule in sorted([*rules, *others], key=_precedence):
        free = Q(cause=None)
        if rule.cause.state in Cause.LIVE:
            free |= Q(cause__in=Cause.objects.exclude(state__in=Cause.LIVE))
        entries.filter(free, linked_by([rule])).update(cause=rule.cause, rule_cause=rule.cause)


def draft(cause: Cause, user: User, conditions: Conditions, bulk: UUID | None = None) -> Rule:
    if unknown := set(conditions) - set(Rule.FIELDS):
        raise RefusedError(f"A rule has no {min(unknown)}. It can name: {', '.join(Rule.FIELDS)}.")
    values = {name: value for name, value in conditions.items() if value}
    if not values:
        raise RefusedError("A rule needs at least one field, or it would link every entry.")
    if values.get("suspect", "") not in ("", *Suspect.values):
        raise RefusedError(f"A suspect is one of: {', '.join(Suspect.values)}.")
    name = values.pop("surface", "")
    surface = surfaces_of(user).filter(name=name).first() if name else None
    if name and not surface:
        raise RefusedError(f"There is no surface {name!r}.")
    rule = Rule(cause=cause, surface=surface, bulk=bulk, **values)
    if not may_edit(rule, user):
        raise RefusedError("You are limited to some surfaces, so your rule must name one of them.")
    return rule


def add(cause: Cause, user: User, drafts: Iterable[Rule]) -> None:
    """Save those that the cause lacks, and link what they match. Follows `lock_with_entries`."""
    known = [rule.columns for rule in rules_of(cause)]
    for rule in drafts:
        if rule.columns in known:
            continue
        if len(known) >= MOST_RULES:
            raise RefusedError(f"A cause has at most {MOST_RULES} rules. Widen one instead.")
        rule.save()
        known.append(rule.columns)
        _log("Added", rule, user)
    _relink(cause)


def _remove(rule: Rule, user: User) -> None:
    _log("Removed", rule, user)
    rule.delete()


def _log(verb: str, rule: Rule, user: User) -> None:
    """Without the values, which may come from a surface that a reader cannot see."""
    fields = ", ".join(Rule.FIELDS[name].lower() for name in rule.conditions)
    summary = f"{verb} a rule on {fields}"
    history.log(Event.Topic.CAUSES, summary, user, surface=rule.surface, cause=rule.cause)
