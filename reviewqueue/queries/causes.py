"""Finding and listing causes."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, QuerySet, When
from django.http import Http404
from django.utils import timezone

from citations.reasons import Family, ReasonCode
from reviewqueue import keys
from reviewqueue.choices import NewCause
from reviewqueue.models import Cause, Decision, Entry, Surface, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.accounts import first_admin, possible_owners
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.filters import containing
from reviewqueue.queries.queue import TREND_DAYS
from reviewqueue.roles import Right, Role

LONGEST_TITLE = 200
# An accepted entry was no failure, and a later verdict withdrew a superseded one.
FAILED = (*Entry.UNDECIDED, Entry.State.REPAIRED, Entry.State.ESCALATED, Entry.State.ERASED)

_LIVE_FIRST = Case(When(state__in=Cause.LIVE, then=0), default=1)
_LIKE_ENTRIES = 50
_LIKENESS = ("chunk_id", "source_id", "suspect", "assembly_version", "model", "chunking_strategy")
_MOST_WORDS = 10
_SUSPECTED: dict[str, str] = {
    Suspect.TRUNCATION: "Chunks cut or dropped from the prompt",
    Suspect.CHUNKING: "Evidence split across chunks",
    Suspect.RANKING: "Better chunks passed over",
    Suspect.STALE_INDEX: "Stale index",
}
_KIND_OF_REASON: dict[str, str] = {
    ReasonCode.NOT_IN_PROMPT: Cause.Kind.TRUNCATION,
    ReasonCode.SPAN_NOT_IN_PROMPT: Cause.Kind.TRUNCATION,
    ReasonCode.STALE_VERSION: Cause.Kind.STALE_INDEX,
    ReasonCode.MALFORMED_CITATION: Cause.Kind.PARSING,
    ReasonCode.WRONG_LOCATOR: Cause.Kind.PARSING,
    ReasonCode.JUDGE_ERROR: Cause.Kind.JUDGE,
    ReasonCode.UNCITED_CLAIM: Cause.Kind.GENERATION,
    ReasonCode.DUPLICATE_CITATION: Cause.Kind.GENERATION,
    ReasonCode.SPAN_OUTSIDE_CONTEXT: Cause.Kind.GENERATION,
}


def causes_for(user: User) -> QuerySet[Cause]:
    """List the causes that a user may see.

    A limited user or token sees the causes with an entry or rule on its surfaces. Owning one gives
    sight of it only while it is on no other surface, as when it is new.
    """
    if user.surface_ids is None:
        return Cause.objects.all()
    entries, rules, decisions = (
        model.objects.filter(cause=OuterRef("pk")) for model in (Entry, Rule, Decision)
    )
    here = (Exists(rows.filter(user.scope())) for rows in (rules, entries))
    placed = (rules.exclude(surface=None), entries, decisions)
    nowhere_else = (~Exists(rows.exclude(user.scope())) for rows in placed)
    return Cause.objects.filter(Q(*here, _connector=Q.OR) | Q(*nowhere_else, owner=user))


def has_working_owner(cause: Cause) -> bool:
    owner = cause.owner
    return owner.can(Right.MANAGE_CAUSES) and (
        owner.surface_ids is None or causes_for(owner).filter(pk=cause.pk).exists()
    )


def in_care_of(user: User) -> Q:
    """Match the user's causes. The first admin also stands in for owners who cannot work."""
    stands_in = user.role == Role.ADMIN and user == first_admin()
    return Q(owner=user) | ~Q(owner__in=possible_owners()) if stands_in else Q(owner=user)


def surviving(user: User, pk: int) -> QuerySet[Cause]:
    """Return the cause with this id or, once it is merged, the one it was merged into."""
    target = Cause.objects.filter(pk=pk).values("merged_into")
    return causes_for(user).filter(Q(pk=pk) | Q(pk__in=target), merged_into=None)


def cause_for(user: User, pk: int) -> Cause:
    """Load a cause for a user, or raise a 404 if they may not see it."""
    if cause := surviving(user, pk).select_related("owner").first():
        return cause
    raise Http404


def cause_to_change(user: User, pk: int) -> Cause:
    """Load a cause in order to change it.

    A merged cause stays itself, so that a change meant for it never reaches the survivor.
    """
    cause = cause_for(user, pk)
    return cause if cause.pk == pk else Cause.objects.get(pk=pk)


def title_key(title: str) -> str:
    return unicodedata.normalize("NFKC", keys.fold(title)).casefold()


def with_title(user: User, title: str, states: Collection[str] = Cause.LIVE) -> list[int]:
    """List the ids of causes with this title, oldest first.

    SQLite folds only ASCII, so Python compares them.
    """
    found = causes_for(user).filter(merged_into=None, state__in=states).order_by("pk")
    key = title_key(title)
    return [pk for pk, other in found.values_list("pk", "title") if title_key(other) == key]


def version_of(cause: Cause) -> str:
    """Changes whenever anything does that a user can set."""
    own = [str(getattr(cause, field.attname)) for field in Cause._meta.concrete_fields]
    return keys.digest(own, [rule.columns for rule in cause.rules.order_by("pk")])


def on_surface(found: QuerySet[Cause], surfaces: Iterable[Surface]) -> QuerySet[Cause]:
    entries = Entry.objects.filter(Entry.STANDING, cause=OuterRef("pk"), surface__in=surfaces)
    return found.filter(Exists(entries))


def matching(user: User, text: str = "", state: str = "") -> QuerySet[Cause]:
    """Find unmerged causes whose title has every word, or whose id is the text.

    A withdrawn one has to be asked for, by its state or by a search.
    """
    found = causes_for(user).filter(merged_into=None)
    if state:
        found = found.filter(state=state)
    elif not text.strip():
        found = found.exclude(state=Cause.State.WITHDRAWN)
    words = Q(*(containing("title", word) for word in text.split()[:_MOST_WORDS]))
    number = text.strip().removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) < 19:
        words |= Q(pk=int(number))
    return found.filter(words)


def search(user: User, text: str, limit: int = 8) -> list[Cause]:
    """Find causes, the live ones first and then the newest."""
    return list(matching(user, text).order_by(_LIVE_FIRST, "-pk")[:limit])


def counted(causes: QuerySet[Cause], user: User) -> QuerySet[Cause]:
    """Add counts of linked entries, and put the causes with most recent failures first."""
    seen = user.scope("entries__surface")
    failed = seen & Q(entries__state__in=FAILED)
    unfixed = ~Q(state=Cause.State.FIXED) | Q(
        entries__given_at__gt=F("fixed_at"), entries__dated=True
    )
    lately = Q(entries__given_at__gte=timezone.now() - timedelta(days=TREND_DAYS))
    return (
        causes.annotate(
            linked=Count("entries", filter=seen),
            open=Count("entries", filter=seen & Q(entries__state=Entry.State.OPEN)),
            recent=Count("entries", filter=failed & lately & unfixed),
            last_seen=Max("entries__given_at", filter=failed),
        )
        .prefetch_related("owner")
        .order_by("-recent", _LIVE_FIRST, "-linked", "-pk")
    )


def suggestion_for(entry: Entry, user: User) -> Cause | NewCause:
    """Suggest the entry's linked cause, or where similar entries went, or else a new one."""
    if entry.cause:
        return entry.cause.survivor
    like = Entry.objects.filter(
        surface=entry.surface_id,
        reason=entry.reason,
        state__in=(Entry.State.ESCALATED, Entry.State.REPAIRED),
        cause__state__in=Cause.LIVE,
    )
    if entry.suspect:
        like = like.filter(suspect__in=("", entry.suspect))
    latest = like.order_by("-pk").values_list("cause_id", *_LIKENESS, named=True)[:_LIKE_ENTRIES]
    others = list(latest) if user.sees(entry.surface_id) else []
    votes = Counter(other.cause_id for other in others)
    nearest = max(others, key=lambda o: (_likeness(entry, o), votes[o.cause_id]), default=None)
    if nearest:
        return fetch(Cause, "id", [nearest.cause_id])[0]
    return named({"reason": entry.reason, "suspect": entry.suspect, "surface": entry.surface.name})


def _likeness(entry: Entry, other: object) -> list[bool]:
    return [getattr(entry, name) == getattr(other, name) != "" for name in _LIKENESS]


def named(conditions: Conditions) -> NewCause:
    """Return a title and a kind for the cause of failures with these fields."""
    reason, suspect = conditions.get("reason", ""), conditions.get("suspect", "")
    title = _SUSPECTED.get(suspect) or (describe(reason).title if reason else "Failures")
    if surface := conditions.get("surface"):
        title += f" on {surface}"
    for name, label in Rule.FIELDS.items():
        if name not in ("reason", "suspect", "surface") and conditions.get(name):
            title += f", {label.lower()} {conditions[name]}"
    kind = suspect or _KIND_OF_REASON.get(reason, Cause.Kind.OTHER)
    if not suspect and describe(reason).family == Family.FABRICATED:
        kind = Cause.Kind.GENERATION
    return NewCause(" ".join(title.split())[:LONGEST_TITLE].rstrip(), str(kind))
