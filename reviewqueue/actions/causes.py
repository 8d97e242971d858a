"""Opening, changing, fixing and merging root causes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils import timezone

from reviewqueue import keys, locks
from reviewqueue.actions import cause_links, cause_owners, cause_rules, history, notices
from reviewqueue.actions.cause_links import Check
from reviewqueue.actions.cause_owners import assign as assign
from reviewqueue.changes import Description, Unsaid, between
from reviewqueue.choices import NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Decision, Entry, Event, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.models.notices import Notice
from reviewqueue.queries.cause_rules import offered_rules, reaches_beyond, rules_of, should_be_total
from reviewqueue.queries.causes import LONGEST_TITLE, surviving, title_key, with_title
from reviewqueue.queries.queue import reason_owners
from reviewqueue.roles import Right

LONGEST_NOTES = 20_000
LONGEST_LINK = 2_000
SETTABLE = (Cause.State.OPEN, Cause.State.IN_PROGRESS, Cause.State.WONT_FIX)

_DETAILS = ("title", "kind", "notes", "ticket_url")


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


@dataclass(frozen=True)
class Amendment:
    """What is left out stays as it is."""

    details: Mapping[str, Any] = field(default_factory=dict)
    owner: User | None = None
    rules: Sequence[Conditions] | None = None
    state: str | None = None
    fix: Mapping[str, Any] = field(default_factory=dict)  # Some fields of `FixDetails`.


def find_or_open(
    wanted: int | NewCause,
    reason: str,
    user: User,
    surface_id: int | None = None,
    surface_ids: Iterable[int] = (),
) -> Cause:
    """Return the cause that a decision names.

    A title that a live cause has already joins that one.
    """
    if not isinstance(wanted, NewCause):
        if cause := surviving(user, wanted).first():
            return _joined(cause.pk, user)
        raise RefusedError(f"There is no cause {wanted}.")
    details = _checked({"title": wanted.title, "kind": wanted.kind})
    title = details["title"]
    if same := _claim(title, user) or with_title(user, title, [Cause.State.WITHDRAWN]):
        return _joined(same[0], user)
    owner = cause_owners.for_reason(reason, [surface_id] if surface_id else surface_ids) or user
    return _announced(Cause.objects.create(owner=owner, from_escalation=True, **details), user)


def _joined(pk: int, user: User) -> Cause:
    """Return the cause, or the one that it was merged into.

    It stays locked, so that it is neither merged nor withdrawn before the entries are in.
    """
    cause = Cause.objects.select_for_update(no_key=True).get(pk=pk)
    if cause.merged_into_id:
        return _joined(cause.merged_into_id, user)
    cause_links.bring_back(cause, user)
    return cause


def _claim(title: str, user: User) -> list[int]:
    """Return the live causes with this title.

    Nobody else can take it before this transaction ends.
    """
    locks.lock_title(keys.number(title_key(title)))
    return with_title(user, title)


def _refuse_if_taken(title: str, user: User) -> None:
    if same := _claim(title, user):
        raise RefusedError(f"Cause {same[0]} has this title already, and is not closed.")


def open_cause(
    user: User,
    details: Mapping[str, Any],
    owner: User | None = None,
    rules: Sequence[Conditions] = (),
) -> Cause:
    """Open a cause. `details` has a title, and may have a kind, notes and a ticket_url."""
    user.require(Right.MANAGE_CAUSES)
    details = _checked({"title": "", **details})
    reason = next((rule["reason"] for rule in rules if rule.get("reason")), None)
    if not owner and reason and user.surface_ids is None:
        owner = reason_owners()[reason]
        owner = owner if owner and owner.surface_ids is None else None
    cause = Cause(owner=owner or user, **details)
    with cause_links.relinking(cause) if rules else transaction.atomic():
        _refuse_if_taken(cause.title, user)
        cause.save()
        _announced(cause, user)
        cause_rules.replace_all(cause, user, rules)
        cause_owners.refuse_unless_can_own(cause.owner, cause)
    return cause


def _announced(cause: Cause, user: User) -> Cause:
    _log(cause, user, f"Opened the cause, owned by {cause.owner}")
    notices.tell_owner(cause, Notice.Event.ASSIGNED, user)
    return cause


def withdraw(undone: Decision, user: User) -> None:
    """Take back what an escalation brought: a proposal's rules, and a cause that it leaves empty.

    History refers to the cause, so it is kept, out of the lists.
    """
    if not undone.cause_id:
        return
    cause_rules.withdraw(undone, user)
    opened = Cause.objects.filter(pk=undone.cause_id, from_escalation=True, merged_into=None)
    untouched = opened.filter(state=Cause.State.OPEN, notes="", ticket_url="", fixed_at=None)
    with transaction.atomic():
        cause = untouched.select_for_update(no_key=True).first()
        if not cause or cause.rules.exists() or cause.merged.exists():
            return
        # With no rule, any open entries are about to be let go.
        if not cause.entries.exclude(state__in=Entry.UNDECIDED).exists():
            _save(cause, state=Cause.State.WITHDRAWN)
            _log(cause, user, "Withdrew it, by undoing its escalation")
            Notice.objects.unread().filter(cause=cause).update(read_at=timezone.now())


def change(cause: Cause, user: User, wanted: Amendment, check: Check | None = None) -> None:
    """Make all of the wanted change to a cause, or none of it."""
    user.require(Right.MANAGE_CAUSES)
    relinks = wanted.rules is not None or wanted.fix or wanted.state == Cause.State.FIXED
    with cause_links.relinking(cause) if relinks else transaction.atomic():
        cause_links.lock(cause, check)
        edit(cause, user, wanted.details)
        if wanted.rules is not None:
            cause_rules.replace_all(cause, user, wanted.rules)
        if wanted.owner:
            assign(cause, user, wanted.owner)
        if (wanted.state or (wanted.fix and cause.state)) == Cause.State.FIXED:
            fix = _amended_fix(cause, {"adopt_rules": wanted.rules is None, **wanted.fix})
            _record_fix(cause, user, fix)
        elif wanted.fix:
            raise RefusedError('To record a fix, also send "state": "fixed".')
        elif wanted.state:
            set_state(cause, user, wanted.state)


@transaction.atomic
def edit(cause: Cause, user: User, details: Mapping[str, Any]) -> None:
    """Change any of the title, kind, notes and ticket_url."""
    user.require(Right.MANAGE_CAUSES)
    cause_links.lock(cause)
    details = _checked(details, longest_notes(cause))
    if title_key(details.get("title", cause.title)) != title_key(cause.title):
        _refuse_if_taken(details["title"], user)
    _save_and_log(cause, user, **details)


def longest_notes(cause: Cause) -> int:
    """Return how long a cause's notes may be.

    A merge joins the notes and may add a ticket link, so it brings the room for both.
    """
    return LONGEST_NOTES + cause.merged.count() * (LONGEST_NOTES + LONGEST_LINK + len("\n\n" * 2))


def _checked(details: Mapping[str, Any], longest_notes: int = LONGEST_NOTES) -> dict[str, Any]:
    checked = {name: details[name] for name in _DETAILS if name in details}
    if "title" in checked:
        checked["title"] = keys.fold(checked["title"])
        if not 0 < len(checked["title"]) <= LONGEST_TITLE:
            raise RefusedError(f"A cause needs a title of at most {LONGEST_TITLE} characters.")
    if checked.get("kind", Cause.Kind.OTHER) not in Cause.Kind.values:
        raise RefusedError(f"The kind of a cause is one of: {', '.join(Cause.Kind.values)}.")
    if len(checked.get("notes", "")) > longest_notes:
        raise RefusedError(f"Notes hold at most {longest_notes:,} characters.")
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
def set_state(cause: Cause, user: User, state: str) -> None:
    """Put a cause in a state that needs no details. `mark_fixed` handles a fix."""
    user.require(Right.MANAGE_CAUSES)
    cause_links.lock(cause)
    if state == cause.state:
        return
    if state not in SETTABLE:
        raise RefusedError(f"A cause can be set to: {', '.join([*SETTABLE, 'fixed'])}.")
    _save_and_log(cause, user, state=state)  # The last fix and its figures stay until the next.
    notices.mark_read(user, cause=cause)


def mark_fixed(
    cause: Cause, user: User, fix: FixDetails | None = None, check: Check | None = None
) -> None:
    """Mark a cause as fixed.

    The cause regresses at once if answers given since the fix already say so.
    """
    user.require(Right.MANAGE_CAUSES)
    with cause_links.relinking(cause):
        cause_links.lock(cause, check)
        _record_fix(cause, user, fix or FixDetails())


def _amended_fix(cause: Cause, sent: Mapping[str, Any]) -> FixDetails:
    """Build a fix from what was sent.

    For a cause that is fixed already, the rest stays as it was.
    """
    fix = FixDetails()
    if cause.state == Cause.State.FIXED:
        fix = replace(fix, at=cause.fixed_at, version=cause.fixed_version)
        if not sent.keys() & {"total", "rate_limit", "weekly_limit"}:
            limits = {"rate_limit": cause.rate_limit, "weekly_limit": cause.weekly_limit}
            sent = {"total": cause.total_fix, **limits, **sent}
    return replace(fix, **sent)


def _record_fix(cause: Cause, user: User, fix: FixDetails) -> None:
    now = timezone.now()
    _refuse_if_unsound(fix, now)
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
    """Take the assembly version out of a cause's rules.

    A cause that came back is no longer about the version it began in.
    """
    for rule in rules_of(cause):
        if rule.columns != rule.columns_after_fix:
            Rule.objects.filter(pk=rule.pk).update(assembly_version="")


def merge(cause: Cause, into: Cause, user: User) -> None:
    """Merge one cause into another.

    `into` gains the entries, rules and notes, and keeps its own owner, state and fix.
    """
    user.require(Right.MANAGE_CAUSES)
    if cause.pk == into.pk:
        raise RefusedError("Choose another cause to merge this one into.")
    with cause_links.relinking(into):
        for one in sorted([cause, into], key=lambda one: one.pk):
            cause_links.lock(one)
        _refuse_if_out_of_sight(cause, into, user)
        cause_links.bring_back(into, user)
        _absorb(cause, into, user)


def _refuse_if_out_of_sight(cause: Cause, into: Cause, user: User) -> None:
    if reaches_beyond(cause, user):
        raise RefusedError(
            f"Cause {cause.pk} is also on surfaces that you cannot see, so you cannot merge it."
        )
    if reaches_beyond(cause, into.owner):
        raise RefusedError(
            f"{into.owner} cannot see all of this cause's entries. "
            f"Give cause {into.pk} to another owner first."
        )


def _absorb(cause: Cause, into: Cause, user: User) -> None:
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


def _save(cause: Cause, **values: Any) -> None:
    for name, value in values.items():
        setattr(cause, name, value)
    cause.save(update_fields=values)


def _save_and_log(cause: Cause, user: User, **values: Any) -> None:
    before = _described(cause)
    _save(cause, **values)
    made = between(before, _described(cause))
    history.log_changes(Event.Topic.CAUSES, "the cause", made, user, cause=cause)


def _described(cause: Cause) -> Description:
    return {
        "title": Unsaid(cause.title),
        "kind": cause.get_kind_display().lower(),
        "state": cause.get_state_display().lower(),
        "notes": Unsaid(cause.notes),
        "ticket link": cause.ticket_url or "none",
    }


def _log(cause: Cause, user: User, summary: str) -> None:
    history.log(Event.Topic.CAUSES, summary, user, cause=cause)
