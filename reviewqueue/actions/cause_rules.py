"""Rules link entries to causes. They never decide."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Q

from reviewqueue.actions import cause_links, cause_returns, history
from reviewqueue.actions.cause_links import Check
from reviewqueue.actions.cause_links import lock as lock  # Also released from here.
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Decision, Entry, Event, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.cause_rules import editable_rule, may_edit, precedence, rules_of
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
    for rule in sorted(rules, key=precedence):
        for entry in _matching(rule, entries):
            matches[entry].append(rule)
    _link((entry, next((r.cause_id for r in matches[entry]), None)) for entry in entries)
    fixed = {rule.cause for rule in rules if rule.cause.state == Cause.State.FIXED}
    for cause in sorted(fixed, key=lambda cause: cause.pk):
        own = [rule for rule in rules if rule.cause == cause]
        found = [e for e in entries if e.state in FAILED and any(r in own for r in matches[e])]
        cause_returns.note_failures(cause, own, found)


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
            if entry.is_undecided or not entry.cause_id:  # A decided entry stays with its cause.
                entry.cause_id = cause_id
            entry.rule_cause_id = cause_id
            changed[entry.cause_id, cause_id].append(entry.pk)
    for (cause_id, rule_cause_id), ids in changed.items():
        Entry.objects.filter(pk__in=ids).update(cause=cause_id, rule_cause=rule_cause_id)


def set_rules(cause: Cause, user: User, wanted: Sequence[Conditions]) -> None:
    """Replace the rules that this user may edit, and link or unlink open entries to suit."""
    user.require(Right.MANAGE_CAUSES)
    with cause_links.relinking(cause):
        cause_links.lock(cause)
        replace_all(cause, user, wanted)


def replace_all(cause: Cause, user: User, wanted: Sequence[Conditions]) -> None:
    """Call while relinking, with the cause locked."""
    drafts = [draft(cause, user, conditions) for conditions in wanted]
    for rule in rules_of(cause):
        if may_edit(rule, user) and rule.columns not in [new.columns for new in drafts]:
            _remove(rule, user)
    add(cause, user, drafts)


def save_rule(
    cause: Cause, user: User, wanted: Conditions, replacing: int | None, check: Check | None = None
) -> Rule:
    """Add or replace a rule.

    A changed rule keeps its id, so that a colleague's open form can tell that it changed.
    """
    user.require(Right.MANAGE_CAUSES)
    with cause_links.relinking(cause):
        cause_links.lock(cause, check)
        new, old = draft(cause, user, wanted), editable_rule(cause, user, replacing)
        if old and old.columns != new.columns:
            _remove(old, user)
            new.pk = replacing
        add(cause, user, [new])
    return new


def remove_rule(cause: Cause, user: User, rule_id: int | None, check: Check | None = None) -> None:
    user.require(Right.MANAGE_CAUSES)
    with cause_links.relinking(cause):
        cause_links.lock(cause, check)
        if rule := editable_rule(cause, user, rule_id):
            _remove(rule, user)


def withdraw(undone: Decision, user: User) -> None:
    """Remove the rules that came with an escalated proposal, once all of it is undone."""
    rules = Rule.objects.filter(bulk=undone.bulk).select_related("cause", "surface")
    if not undone.bulk or not (first := rules.first()):
        return
    if not Decision.objects.filter(bulk=undone.bulk).standing().exists():
        with cause_links.relinking(first.cause):
            cause_links.lock(first.cause)
            for rule in rules:
                _remove(rule, user)


def draft(cause: Cause, user: User, conditions: Conditions, bulk: UUID | None = None) -> Rule:
    if unknown := set(conditions) - set(Rule.FIELDS):
        raise RefusedError(f"A rule has no {min(unknown)}. It can name: {', '.join(Rule.FIELDS)}.")
    # Records lose the space round these values too.
    values = {name: value.strip() for name, value in conditions.items() if value.strip()}
    if not values:
        raise RefusedError("A rule needs at least one field, or it would link every entry.")
    if values.get("suspect", "") not in ("", *Suspect.values):
        raise RefusedError(f"A suspect is one of: {', '.join(Suspect.values)}.")
    name = values.pop("surface", "")
    surface = surfaces_of(user, name).first() if name else None
    if name and not surface:
        raise RefusedError(f"There is no surface {name!r}.")
    rule = Rule(cause=cause, surface=surface, bulk=bulk, **values)
    if not may_edit(rule, user):
        raise RefusedError("You are limited to some surfaces, so your rule must name one of them.")
    return rule


def add(cause: Cause, user: User, drafts: Iterable[Rule]) -> None:
    """Save those that the cause lacks. Call while relinking, with the cause locked."""
    known = [rule.columns for rule in rules_of(cause)]
    for rule in drafts:
        if rule.columns in known:
            continue
        if len(known) >= MOST_RULES:
            raise RefusedError(f"A cause has at most {MOST_RULES} rules. Widen one instead.")
        cause_links.bring_back(cause, user)
        rule.save()
        known.append(rule.columns)
        _log("Added", rule, user)


def _remove(rule: Rule, user: User) -> None:
    _log("Removed", rule, user)
    rule.delete()


def _log(verb: str, rule: Rule, user: User) -> None:
    """Log a change of rules without their values, which may come from a surface that a reader
    cannot see.
    """
    fields = ", ".join(Rule.FIELDS[name].lower() for name in rule.conditions)
    summary = f"{verb} a rule on {fields}"
    history.log(Event.Topic.CAUSES, summary, user, surface=rule.surface, cause=rule.cause)
