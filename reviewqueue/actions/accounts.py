"""Users, their tokens, and the links that let them in.

A `None` actor is the command line, or the groups of single sign-on.
"""

import secrets
from collections.abc import Collection
from datetime import timedelta

from axes.utils import reset as lift_lockouts
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from reviewqueue import keys
from reviewqueue.actions import assignments, cause_owners, history
from reviewqueue.changes import Change, Description, between, listed
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import AccessLink, Entry, Event, Surface, Token, User
from reviewqueue.queries.accounts import admins
from reviewqueue.roles import Right, Role

LINK_LIFETIME = timedelta(days=3)
RESET_LIFETIME = timedelta(hours=1)
_USE_NOTED_EVERY = timedelta(minutes=10)


def _log(summary: str, actor: User | None) -> None:
    history.log(Event.Topic.ACCOUNTS, summary, actor)


@transaction.atomic
def add_user(
    username: str,
    role: str,
    actor: User | None,
    *,
    email: str = "",
    password: str | None = None,
    surfaces: Collection[Surface] = (),
) -> User:
    """Add a user. With no `surfaces` they see all, and with no `password` they need a link."""
    if actor:
        actor.require(Right.ADMINISTER)
    user = User(username=User.normalize_username(username), role=role, email=email)
    user.set_password(password)
    _save(user, surfaces)
    _log(f"Added the {role} {user}{_limit(surfaces)}", actor)
    return user


@transaction.atomic
def change_user(
    user: User,
    admin: User | None,
    *,
    role: str,
    email: str,
    active: bool,
    surfaces: Collection[Surface],
) -> list[Change]:
    if admin:
        admin.require(Right.ADMINISTER)
    before = _described(user)
    remaining = [other for other in admins().select_for_update() if other != user]
    if user in admins() and not remaining and not (active and role == Role.ADMIN):
        raise RefusedError("This is the only admin. Make somebody else an admin first.")
    if email != user.email:
        AccessLink.objects.filter(user=user, purpose=AccessLink.Purpose.RESET_PASSWORD).delete()
    user.role, user.email, user.is_active = role, email, active
    _save(user, surfaces)
    if not user.can(Right.DECIDE):
        Entry.objects.filter(holder=user).update(holder=None, held_until=None)
    assignments.release(user)
    changes = between(before, _described(user)) + cause_owners.release(user, admin)
    history.log_changes(Event.Topic.ACCOUNTS, f"the user {user}", changes, admin)
    return changes


def _described(user: User) -> Description:
    return {
        "role": str(user.role),
        "state": "active" if user.is_active else "disabled",
        "surfaces": listed(user.surfaces.all()),
        "mail address": user.email or "none",
    }


def _save(user: User, surfaces: Collection[Surface]) -> None:
    if surfaces and user.role == Role.ADMIN:
        raise RefusedError("An admin cannot be limited to surfaces, being able to lift the limit.")
    user.limited = bool(surfaces)
    try:
        user.clean_fields()
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from None
    if User.objects.filter(username__iexact=user.username).exclude(pk=user.pk).exists():
        raise RefusedError(f"There is a user called {user.username} already.")
    user.save()
    user.surfaces.set(surfaces)


def _limit(surfaces: Collection[Surface]) -> str:
    return f", limited to {', '.join(surface.name for surface in surfaces)}" if surfaces else ""


@transaction.atomic
def make_link(purpose: AccessLink.Purpose, user: User | None, actor: User | None = None) -> str:
    """Return the path of a new link, which replaces the earlier ones of its kind."""
    if actor:
        actor.require(Right.ADMINISTER)
    if purpose == AccessLink.Purpose.SET_PASSWORD:
        if actor and not settings.PASSWORDS:
            raise RefusedError("Passwords are turned off. Link the user to single sign-on instead.")
        if user and not user.is_active:
            raise RefusedError(f"{user} is disabled, so a link would not work. Enable them first.")
        _log(f"Made a password link for {user}", actor)
    lifetime = RESET_LIFETIME if purpose == AccessLink.Purpose.RESET_PASSWORD else LINK_LIFETIME
    secret = secrets.token_urlsafe(32)
    AccessLink.objects.filter(purpose=purpose, user=user).delete()
    AccessLink.objects.create(
        purpose=purpose,
        user=user,
        sha256=keys.sha256(secret),
        expires_at=timezone.now() + lifetime,
    )
    return reverse("welcome", args=[secret])


@transaction.atomic
def use_link(link: AccessLink, password: str | None, username: str = "") -> User:
    """Set the password of the link's user, or create the first admin. None sets no password."""
    if not AccessLink.objects.filter(pk=link.pk).delete()[0]:
        raise ConflictError("This link has just been used.")
    if link.user is None:
        return add_user(username, Role.ADMIN, None, password=password)
    if password is None:
        _log("Signed in with a link from the command line", link.user)
    else:
        set_password(link.user, password)
    return link.user


@transaction.atomic
def set_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])
    AccessLink.objects.filter(user=user).delete()
    lift_lockouts(username=user.username)
    _log(f"Set the password of {user}", user)


def note_sign_in(user: User, address: str | None) -> None:
    _log(f"Signed in from {address}", user)


def note_lockout(username: str, address: str | None) -> None:
    """Log that a sign-in was paused.

    An unknown name is left out: it may be a password, typed into the wrong field.
    """
    if User.objects.filter(username=username).exists():
        _log(f"Paused sign-in as {username} from {address}, after wrong passwords", None)


@transaction.atomic
def add_token(
    user: User,
    actor: User | None,
    *,
    name: str = "",
    intake_only: bool = False,
    surfaces: Collection[Surface] = (),
) -> str:
    """Make a token and return its secret, which is not kept and cannot be shown again."""
    if not user.is_active:
        raise RefusedError(f"{user} is disabled, so a token would not work.")
    if intake_only and not user.can(Right.IMPORT):
        raise RefusedError(f"An intake token acts as its user, and a {user.role} cannot import.")
    secret = f"rq_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        user=user,
        name=name,
        prefix=secret[:9],
        sha256=keys.sha256(secret),
        intake_only=intake_only,
        limited=bool(surfaces),
    )
    token.surfaces.set(surfaces)
    _log(f"Made the token {token} for {user}{_limit(surfaces)}", actor)
    return secret


@transaction.atomic
def revoke_token(token: Token, actor: User | None) -> None:
    if actor and actor != token.user:
        actor.require(Right.ADMINISTER)
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    _log(f"Revoked the token {token} of {token.user}", actor)


def note_use(token: Token) -> None:
    now = timezone.now()
    if token.used_at is None or now - token.used_at > _USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
