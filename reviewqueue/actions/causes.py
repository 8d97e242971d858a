"""Opening, assigning, fixing and merging root causes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils import timezone

from reviewqueue.actions import cause_returns, cause_rules, history, notices
from reviewqueue.choices import NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Entry, Event, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.models.notices import Notice
from reviewqueue.queries.accounts import first_admin
from reviewqueue.queries.cause_rules import offered_rules, rules_of, should_be_total
from reviewqueue.queries.causes import LONGEST_TITLE, causes_for, surviving
from reviewqueue.queries.queue import reason_owners
from reviewqueue.roles import Right

LONGEST_NOTES = 20_000
LONGEST_LINK = 2_000
SETTABLE = (Cause.State.OPEN, Cause.State.IN_PROGRESS, Cause.State.WONT_FIX)

_DETAILS = {"title": "title", "kind": "kind", "notes": "notes", "ticket_url": "ticket link"}
_NO_FIX = {"fixed_at": None, "fixed_version": "", "regressed_at": None}


@dataclass(frozen=True)
class FixDetails:
    at: datetime | None = None  # Now.
    version: str = ""
    total: bool | None = None  # True for provenance failures, unless a limit is given.
    rate_limit: float | None = None
    weekly_limit: int | None = None
    adopt_rules: bool = True  # A cause with no rule takes those that its entries suggest.

    @property
    def has_limit(self) -> bool:
        return self.rate_limit is not None or self.weekly_limit is not None


def find_or_open(
    wanted: int | NewCause, reason: str, user: User, surface_id: int | None = None
) -> Cause:
    """The cause that a decision names. A title that a live cause has already joins that one."""
    if not isinstance(wanted, NewCause):
        if cause := surviving(user, wanted).first():
            return _held_against_merging(cause)
        raise RefusedError(f"There is no cause {wanted}.")
    details = _checked({"title": wanted.title, "kind": wanted.kind})
    if cause := _live_with_title(details["title"], user):
        return _held_against_merging(cause)
    owner = reason_owners()[reason]
    if owner and surface_id and not owner.sees(surface_id):
        owner = first_admin()
    return _open(user, owner or user, details)


def _held_against_merging(cause: Cause) -> Cause:
    return Cause.objects.select_for_update(no_key=True).get(pk=cause.pk).survivor


def _live_with_title(title: str, user: User) -> Cause | None:
    return causes_for(user).filter(merged_into=None, state__in=Cause.LIVE, title=title).first()


@transaction.atomic
def open_cause(
    user: User,
    details: Mapping[str, Any],
    owner: User | None = None,
    rules: Sequence[Conditions] = (),
) -> Cause:
    """`details` has a title, and may have a kind, notes and a ticket_url."""
    user.require(Right.MANAGE_CAUSES)
    details = _checked({"title": "", **details})
    if same := _live_with_title(details["title"], user):
        raise RefusedError(f"Cause {same.pk} has this title already, and is not closed.")
    reason = next((rule["reason"] for rule in rules if rule.get("reason")), None)
    if not owner and reason and user.surface_ids is None:
        owner = reason_owners()[reason]
        owner = owner if owner and owner.surface_ids is None else None
    if owner:
        _refuse_unless_can_own(owner)
    cause = _open(user, owner or user, details)
    if rules:
        cause_rules.set_rules(cause, user, rules)
    return cause


def _open(user: User, owner: User, details: Mapping[str, Any]) -> Cause:
    cause = Cause.objects.create(owner=owner, **details)
    _log(cause, user, f"Opened the cause, owned by {owner}")
    notices.tell_owner(cause, Notice.Event.ASSIGNED, user)
    return cause


@transaction.atomic
def edit(cause: Cause, user: User, details: Mapping[str, Any]) -> None:
    """Change any of the title, kind, notes and ticket_url."""
    user.require(Right.MANAGE_CAUSES)
    cause_rules.lock(cause)
    changes = {name: new for name, new in _checked(details).items() if getattr(cause, name) != new}
    if changes:
        _save(cause, **changes)
        _log(cause, user, f"Changed the {', '.join(_DETAILS[name] for name in changes)}")


def _checked(details: Mapping[str, Any]) -> dict[str, Any]:
    checked = {name: details[name] for name in _DETAILS if name in details}
    if "title" in checked:
        checked["title"] = " ".join(checked["title"].split())
        if not 0 < len(checked["title"]) <= LONGEST_TITLE:
            raise RefusedError(f"A cause needs a title of at most {LONGEST_TITLE} characters.")
    if checked.get("kind", Cause.Kind.OTHER) not in Cause.Kind.values:
        raise RefusedError(f"The kind of a cause is one of: {', '.join(Cause.Kind.values)}.")
    if len(checked.get("notes", "")) > LONGEST_NOTES:
        raise RefusedError(f"Notes hold at most {LONGEST_NOTES:,} characters.")
    if checked.get("ticket_url") and not _is_web_address(checked["ticket_url"]):
        raise RefusedError("A ticket link is a web address that starts with https:// or http://.")
    return checked


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_plain = url.isprintable() and " " not in url and len(url) <= LONGEST_LINK
    return is_plain and parts.scheme in ("http", "https") and bool(parts.netloc)


@transaction.atomic
def assign(cause: Cause, user: User, owner: User) -> None:
    user.require(Right.MANAGE_CAUSES)
    cause_rules.lock(cause)
    if owner.pk != cause.owner_id:
        _refuse_unless_can_own(owner)
        notices.mark_read(cause.owner, cause=cause)
        _save(cause, owner=owner)
        _log(cause, user, f"Assigned it to {owner}")
        notices.tell_owner(cause, Notice.Event.ASSIGNED, user)


def _refuse_unless_can_own(owner: User) -> None:
    if not owner.can(Right.MANAGE_CAUSES):
        raise RefusedError(f"{owner} cannot own a cause: that takes an active owner or admin.")


@transaction.atomic
def set_state(cause: Cause, user: User, state: str) -> None:
    """For the states that need nothing more. See `mark_fixed`."""
    user.require(Right.MANAGE_CAUSES)
    cause_rules.lock(cause)
    if state == cause.state:
        return
    if state not in SETTABLE:
        raise RefusedError(f"A cause can be set to: {', '.join([*SETTABLE, 'fixed'])}.")
    # Reopening withdraws a fix. One that regressed stays on show until the next.
    _save(cause, state=state, **({} if cause.regressed_at else _NO_FIX))
    _log(cause, user, f"Marked it {cause.get_state_display().lower()}")
    notices.mark_read(user, cause=cause)


@transaction.atomic
def mark_fixed(cause: Cause, user: User, fix: FixDetails | None = None) -> None:
    """The cause regresses at once if answers given since the fix already say so."""
    user.require(Right.MANAGE_CAUSES)
    fix, now = fix or FixDetails(), timezone.now()
    _refuse_if_unsound(fix, now)
    cause_rules.lock_with_entries(cause)
    if cause.regressed_at:
        _forget_versions(cause)
    rules = rules_of(cause)
    if fix.adopt_rules and not rules:
        rules = [cause_rules.draft(cause, user, rule) for rule in offered_rules(cause, user)]
        cause_rules.add(cause, user, rules)
    total = not fix.has_limit and should_be_total(cause, rules) if fix.total is None else fix.total
    _save(
        cause,
        state=Cause.State.FIXED,
        fixed_at=fix.at or now,
        fixed_version=fix.version.strip(),
        regressed_at=None,
        total_fix=total,
        rate_limit=fix.rate_limit,
        weekly_limit=fix.weekly_limit,
    )
    _log(cause, user, f"Marked it fixed as of {timezone.localtime(fix.at or now):%Y-%m-%d %H:%M}")
    notices.mark_read(user, cause=cause)
    cause_returns.watch(cause.pk)
    cause.refresh_from_db()


def _refuse_if_unsound(fix: FixDetails, now: datetime) -> None:
    if fix.at and not (fix.at.year >= 1970 and fix.at <= now):
        raise RefusedError("Give a time at which the fix was already live, not one in the future.")
    if fix.rate_limit is not None and not 0 <= fix.rate_limit < 1:
        raise RefusedError("The limit of a rate is a share of citations, from 0 to below 1.")
    if fix.weekly_limit is not None and not 0 <= fix.weekly_limit <= 1_000_000:
        raise RefusedError("The weekly limit is a number of failures, from 0 to a million.")
    if fix.total and fix.has_limit:
        raise RefusedError("A total fix regresses at its first failure, so it takes no limit.")


def _forget_versions(cause: Cause) -> None:
    """A cause that came back is no longer about the version it began in."""
    for rule in rules_of(cause):
        if rule.columns != rule.columns_after_fix:
            Rule.objects.filter(pk=rule.pk).update(assembly_version="")


@transaction.atomic
def merge(cause: Cause, into: Cause, user: User) -> None:
    """`into` gains the entries, rules and notes, and keeps its own owner, state and fix."""
    user.require(Right.MANAGE_CAUSES)
    if cause.pk == into.pk:
        raise RefusedError("Choose another cause to merge this one into.")
    cause_rules.lock_with_entries(cause, into)
    Entry.objects.filter(cause=cause).update(cause=into)
    Entry.objects.filter(rule_cause=cause).update(rule_cause=into)
    known = [rule.columns for rule in rules_of(into)]
    cause.rules.filter(pk__in=[r.pk for r in rules_of(cause) if r.columns in known]).delete()
    cause.rules.update(cause=into)
    cause.merged.update(merged_into=into)  # So that no chain is longer than one step.
    Notice.objects.unread().filter(cause=cause).update(read_at=timezone.now())
    _save(cause, merged_into=into)
    ticket = cause.ticket_url if into.ticket_url not in ("", cause.ticket_url) else ""
    notes = "\n\n".join(filter(None, dict.fromkeys([into.notes, cause.notes, ticket])))
    _save(into, notes=notes, ticket_url=into.ticket_url or cause.ticket_url)
    _log(cause, user, f"Merged it into cause {into.pk}")
    _log(into, user, f"Merged cause {cause.pk} into this one")
    cause_returns.watch(into.pk)


def _save(cause: Cause, **values: Any) -> None:
    for name, value in values.items():
        setattr(cause, name, value)
    cause.save(update_fields=values)


def _log(cause: Cause, user: User, summary: str) -> None:
    history.log(Event.Topic.CAUSES, summary, user, cause=cause)
