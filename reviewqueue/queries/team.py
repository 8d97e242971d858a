"""Colleagues, their comments, and what waits for one person."""

import re
from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter

from django.db.models import Q, QuerySet

from reviewqueue.models import Cause, Comment, Entry, Notice, Route, User
from reviewqueue.queries import owners
from reviewqueue.queries.fetching import fetch, fetch_by_id, select
from reviewqueue.roles import RIGHTS, Right

MOST_MENTIONS = 50
_MENTION = re.compile(r"(?<![\w@])@([\w.@+-]+)")
_DECIDING_ROLES = [role for role, rights in RIGHTS.items() if Right.DECIDE in rights]


def deciders(surface_ids: Collection[int] = ()) -> QuerySet[User]:
    """Return the users who may decide entries on all of these surfaces."""
    found = User.objects.filter(is_active=True, role__in=_DECIDING_ROLES)
    for surface_id in set(surface_ids):
        on_it = User.surfaces.through.objects.filter(surface=surface_id).values("user")
        found = found.filter(Q(limited=False) | Q(pk__in=on_it))
    return found


def mentioned_in(text: str) -> list[User]:
    """List the users whom a text mentions.

    A name may be followed by a full stop, and typed in any letter case.
    """
    typed = [*dict.fromkeys(_MENTION.findall(text.casefold()))][:MOST_MENTIONS]
    names = {*typed, *(name.rstrip(".-") for name in typed)}
    active = User.objects.filter(is_active=True) if names else ()
    return [user for user in active if user.username.casefold() in names]


def comments_on_entry(entry: Entry) -> list[Comment]:
    comments = fetch(Comment, "entry_id", [entry.pk])
    people = fetch_by_id(User, {pk for c in comments for pk in (c.author_id, c.asked_id) if pk})
    for comment in comments:
        comment.author, comment.asked = people[comment.author_id], people.get(comment.asked_id or 0)
    return comments


def comments_on_cause(cause: Cause) -> list[Comment]:
    """List the comments on a cause and on the causes that were merged into it."""
    ids, level = [cause.pk], [cause.pk]
    while level := [one.pk for one in fetch(Cause, "merged_into_id", level)]:
        ids += level
    return sorted(
        Comment.objects.filter(cause__in=ids).select_related("author"), key=attrgetter("pk")
    )


def routes() -> dict[str, list[User]]:
    """Map each reason code to the reviewers who were named for it."""
    named = defaultdict(list)
    for route in Route.objects.select_related("reviewer").order_by("reviewer__username"):
        named[route.reason].append(route.reviewer)
    return dict(named)


def routed_to_others(reviewer: User) -> Q:
    """Match the entries that go to named reviewers, of whom this one is none.

    Where no named reviewer is active and sees the surface, the entries go to anybody.
    """
    theirs = Q()
    for reason, named in (
        routes().items() if select("SELECT 1 FROM reviewqueue_route LIMIT 1") else ()
    ):
        limits = [user.surface_ids for user in named if user.can(Right.DECIDE)]
        if limits and reviewer not in named:
            surfaces = [pk for limit in limits for pk in limit or ()]
            theirs |= Q(reason=reason) & (Q() if None in limits else Q(surface__in=surfaces))
    return theirs


def assigned_to(user: User) -> QuerySet[Entry]:
    return Entry.objects.filter(user.scope(), assignee=user, state=Entry.State.OPEN)


def notices_for(user: User) -> QuerySet[Notice]:
    """Return the user's unread notices, without questions, since their entries are listed."""
    return owners.unread(user).exclude(event=Notice.Event.ASKED)


def waiting_count(user: User) -> int:
    """Count what waits for the user. Most people have nothing, which one quick query tells."""
    [(has_any,)] = select(
        "SELECT EXISTS (SELECT 1 FROM reviewqueue_entry WHERE assignee_id = %s)"
        " OR EXISTS (SELECT 1 FROM reviewqueue_notice WHERE user_id = %s AND read_at IS NULL)",
        user.pk,
        user.pk,
    )
    return assigned_to(user).count() + notices_for(user).count() if has_any else 0
