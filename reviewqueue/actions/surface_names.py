"""Adding, renaming and removing surfaces."""

from django.db import transaction
from django.utils import timezone

from citations.formats.parse import LONGEST_SURFACE
from reviewqueue import locks
from reviewqueue.actions import history
from reviewqueue.changes import Change
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Event, FormerName, Guideline, Surface, User
from reviewqueue.queries.surfaces import named_alike, what_needs
from reviewqueue.roles import Right


def free_name(typed: str, for_surface: Surface | None = None) -> str:
    """Return the name, unless another surface has or had it, in any letter case."""
    name = typed.strip()
    if not 0 < len(name) <= LONGEST_SURFACE:
        raise RefusedError(f"A surface needs a name of at most {LONGEST_SURFACE} characters.")
    if other := next((alike for alike in named_alike(name) if alike != for_surface), None):
        if other.name == name:
            raise ConflictError(f"There is a surface called {other} already.")
        if other.name.casefold() == name.casefold():
            raise ConflictError(f"{name} differs from the surface {other} only in letter case.")
        raise ConflictError(f"{name} is a former name of {other}, which senders may still use.")
    return name


@transaction.atomic
def add(name: str, admin: User) -> Surface:
    admin.require(Right.ADMINISTER)
    surface, _ = Surface.objects.get_or_create(name=free_name(name))
    history.log(Event.Topic.SETTINGS, f"Added the surface {surface}", admin, surface=surface)
    return surface


@transaction.atomic
def rename(surface: Surface, name: str, admin: User) -> list[Change]:
    """Rename a surface. The old name goes on working wherever a surface can be named."""
    admin.require(Right.ADMINISTER)
    _lock(surface)
    if name.strip() == surface.name:
        return []
    old, surface.name = surface.name, free_name(name, surface)
    FormerName.objects.get_or_create(surface=surface, name=old)
    surface.save(update_fields=["name"])
    changes = [Change("name", old, surface.name)]
    history.log_changes(Event.Topic.SETTINGS, f"the surface {old}", changes, admin, surface=surface)
    return changes


@transaction.atomic
def remove(surface: Surface, admin: User) -> None:
    """Remove a surface and free its names, so that a later record with one of them makes a new
    one.
    """
    admin.require(Right.ADMINISTER)
    _lock(surface)
    refuse_if_needed(surface)
    history.log(Event.Topic.SETTINGS, f"Removed the surface {surface}", admin, surface=surface)
    surface.former_names.all().delete()
    Guideline.objects.filter(surface=surface).delete()
    surface.jobs.all().delete()
    Surface.objects.filter(pk=surface.pk).update(
        name=f"{surface} (removed, #{surface.pk})", removed_at=timezone.now()
    )


def refuse_if_needed(surface: Surface) -> None:
    if needs := what_needs(surface):
        raise ConflictError(f"{surface} cannot be removed, because it has {', '.join(needs)}.")


def _lock(surface: Surface) -> None:
    """Lock and reload a surface, so that no record arrives meanwhile and a colleague's change is
    seen.
    """
    locks.lock_intake([surface.pk])
    surface.refresh_from_db()
    if surface.removed_at:
        raise ConflictError("That surface has just been removed.")
