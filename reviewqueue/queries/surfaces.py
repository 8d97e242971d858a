"""Surfaces by their names, present and former."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import F, Q
from django.template.defaultfilters import pluralize

from reviewqueue.models import Endpoint, GroupMapping, PairSet, Rule, Surface, Token, User
from reviewqueue.queries.accounts import surfaces_of


def by_name(names: Collection[str]) -> dict[str, Surface]:
    """Map each of these names to the surface that has it, or once had it."""
    known = Surface.objects.annotate(former=F("former_names__name"))
    return {
        name: surface
        for surface in known.filter(Q(name__in=names) | Q(former__in=names))
        for name in (surface.name, surface.former)
        if name in names
    }


def present_name(user: User, name: str) -> str:
    """Turn a surface's former name into its present one. An unknown name stays as it is."""
    surface = surfaces_of(user, name).first() if name else None
    return surface.name if surface else name


def named_alike(name: str) -> list[Surface]:
    """List the surfaces that have or had this name, whatever its letter case."""
    names = Surface.objects.values_list("pk", "name", "former_names__name")
    alike = {pk for pk, *own in names if name.casefold() in {n.casefold() for n in own if n}}
    return list(Surface.objects.filter(pk__in=alike))


def differing_in_case(user: User | None, among: Collection[str] | None = None) -> list[list[str]]:
    """Records name their surface exactly, so a sender's slip makes a second one."""
    groups = defaultdict(list)
    for surface in surfaces_of(user) if user else Surface.objects.all():
        groups[surface.name.casefold()].append(surface.name)
    alike = (names for names in groups.values() if len(names) > 1)
    return [names for names in alike if among is None or not set(names).isdisjoint(among)]


def what_needs(surface: Surface) -> list[str]:
    """Return what keeps it from being removed. A limit to no surface would read as no limit."""
    webhooks = Endpoint.objects.values_list("surface_ids", flat=True)
    counts = {
        ("record", ""): surface.answers.count(),
        ("imported set", " of pairs"): PairSet.objects.filter(surface=surface).count(),
        ("rule", " naming it"): Rule.objects.filter(surface=surface).count(),
        ("user", " limited to it"): User.objects.filter(surfaces=surface).count(),
        ("sign-on group", " limited to it"): GroupMapping.objects.filter(surfaces=surface).count(),
        ("token", " limited to it"): Token.objects.filter(
            surfaces=surface, revoked_at=None
        ).count(),
        ("webhook", " limited to it"): sum(surface.pk in ids for ids in webhooks),
    }
    return [f"{n:,} {thing}{pluralize(n)}{how}" for (thing, how), n in counts.items() if n]
