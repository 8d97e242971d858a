"""Single sign-on: which account a person has, and what their groups make them."""

import re
from collections.abc import Collection
from itertools import count

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet

from reviewqueue import keys, locks
from reviewqueue.actions import accounts, history
from reviewqueue.changes import Change, between, listed
from reviewqueue.errors import ConflictError, RefusedError, SignOnError
from reviewqueue.models import Event, GroupMapping, Identity, Surface, User
from reviewqueue.people import Person
from reviewqueue.queries.accounts import admins, first_admin
from reviewqueue.roles import Right, Role

_STRONGEST_FIRST = (Role.ADMIN, Role.OWNER, Role.REVIEWER, Role.MANAGER)
_LONGEST_NAME = 100


def sign_in(person: Person, address: str | None) -> User:
    """Return the person's account, made or changed to fit their groups. Every outcome is logged."""
    with transaction.atomic():
        locks.lock_title(keys.number(person.subject))  # Two tabs must not make two accounts.
        identity = _identities().filter(subject=person.subject).select_related("user").first()
        access = _access(person.groups)
        if identity and not identity.user.is_active:
            why, said = f"{identity.user} is disabled", "Your account here is disabled."
        elif access or (identity and not identity.is_mapped):
            user = _account(person, identity, access)
            _log(f"Signed in through single sign-on from {address}", user)
            return user
        else:
            why, said = "none of their groups is mapped", "None of your groups has access here."
            for token in identity.user.tokens.filter(revoked_at=None) if identity else ():
                accounts.revoke_token(token, None)
        note_refusal(
            f"{keys.fold(person.name)[:_LONGEST_NAME]} (subject {person.subject[:255]}): {why}",
            address,
        )
    admin = first_admin()
    whom = f"the admin, {admin.email or admin}," if admin else "whoever runs this server"
    raise SignOnError(f"{said} Ask {whom} to let you in.")


def note_refusal(why: str, address: str | None) -> None:
    _log(f"Refused single sign-on from {address}. {why}", None)


def _identities() -> QuerySet[Identity]:
    return Identity.objects.filter(issuer=settings.OIDC_ISSUER)


def _access(groups: Collection[str]) -> tuple[str, list[Surface]] | None:
    """Return the strongest role that the groups give, on the surfaces of the groups that give
    it.
    """
    found = [
        row for row in GroupMapping.objects.prefetch_related("surfaces") if row.group in groups
    ]
    for role in _STRONGEST_FIRST:
        if limits := [set(row.surfaces.all()) for row in found if row.role == role]:
            return role, list(set().union(*limits)) if all(limits) else []
    return None


def _account(
    person: Person, identity: Identity | None, access: tuple[str, list[Surface]] | None
) -> User:
    email = _usable(person.verified_email)
    if not identity:
        assert access
        user = accounts.add_user(
            _free_name(person.name), access[0], None, email=email, surfaces=access[1]
        )
        _identities().create(
            user=user, issuer=settings.OIDC_ISSUER, subject=person.subject, is_mapped=True
        )
        return user
    user = identity.user
    # The only admin stays one, or nobody could mend the mapping.
    if access and (access[0] == Role.ADMIN or list(admins()) != [user]):
        role, surfaces = access
        accounts.change_user(
            user, None, role=role, email=email or user.email, active=True, surfaces=surfaces
        )
    if access:
        _identities().filter(pk=identity.pk).update(is_mapped=True)
    return user


def _usable(email: str) -> str:
    try:
        validate_email(email)
    except ValidationError:
        return ""
    return email if len(email) <= 254 else ""


def _free_name(wanted: str) -> str:
    """Find a free user name.

    A name that is taken gets a number. It never leads to the account that has it.
    """
    plain = re.sub(r"[^\w.+-]+", "-", User.normalize_username(wanted).partition("@")[0])
    name = plain.strip(".-")[:_LONGEST_NAME] or "user"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(one for one in names if not User.objects.filter(username__iexact=one).exists())


@transaction.atomic
def link(user: User, subject: str, actor: User) -> list[Change]:
    """Tie an account to a subject at the provider. A blank subject unties it."""
    if actor != user:
        actor.require(Right.ADMINISTER)
    if other := _identities().filter(subject=subject).exclude(user=user).first():
        raise ConflictError(
            f"That person at the provider is linked to the user {other.user}. "
            "An admin can unlink them under Users."
        )
    own = Identity.objects.filter(user=user)
    before = own.values_list("subject", flat=True).first()
    if not _identities().filter(user=user, subject=subject).exists():
        own.delete()
        if subject:
            Identity.objects.create(user=user, issuer=settings.OIDC_ISSUER, subject=subject)
    label = "single sign-on subject"
    changes = between({label: before or "none"}, {label: subject or "none"})
    history.log_changes(Event.Topic.ACCOUNTS, f"the user {user}", changes, actor)
    return changes


@transaction.atomic
def map_group(group: str, role: str, surfaces: Collection[Surface], admin: User) -> list[Change]:
    """Give a provider's group a role and surfaces, from each member's next sign-in."""
    admin.require(Right.ADMINISTER)
    if surfaces and role == Role.ADMIN:
        raise RefusedError("An admin cannot be limited to surfaces, being able to lift the limit.")
    earlier = GroupMapping.objects.filter(group=group).first()
    before = _described(earlier) if earlier else {}
    mapping, _ = GroupMapping.objects.update_or_create(group=group, defaults={"role": role})
    mapping.surfaces.set(surfaces)
    changes = between(before, _described(mapping))
    history.log_changes(Event.Topic.ACCOUNTS, f"the sign-on group {group}", changes, admin)
    return changes


@transaction.atomic
def unmap_group(mapping: GroupMapping, admin: User) -> None:
    admin.require(Right.ADMINISTER)
    _log(f"Removed the sign-on group {mapping}", admin)
    mapping.delete()


def _described(mapping: GroupMapping) -> dict[str, str]:
    return {"role": str(mapping.role), "surfaces": listed(mapping.surfaces.all())}


def _log(summary: str, actor: User | None) -> None:
    history.log(Event.Topic.ACCOUNTS, summary, actor)
