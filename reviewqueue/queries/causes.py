"""Finding and listing causes."""

from collections import Counter
from datetime import timedelta

from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, QuerySet, When
from django.http import Http404
from django.utils import timezone

from citations.reasons import Family, describe
from reviewqueue.choices import NewCause
from reviewqueue.models import Cause, Entry, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.filters import containing
from reviewqueue.queries.queue import TREND_DAYS

LONGEST_TITLE = 200
# An accepted entry was no failure, and a later verdict withdrew a superseded one.
FAILED = (Entry.State.OPEN, Entry.State.REPAIRED, Entry.State.ESCALATED)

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
    "not_in_prompt": Cause.Kind.TRUNCATION,
    "span_not_in_prompt": Cause.Kind.TRUNCATION,
    "stale_version": Cause.Kind.STALE_INDEX,
    "malformed_citation": Cause.Kind.PARSING,
    "wrong_locator": Cause.Kind.PARSING,
    "judge_error": Cause.Kind.JUDGE,
    "uncited_claim": Cause.Kind.GENERATION,
    "duplicate_citation": Cause.Kind.GENERATION,
    "span_outside_context": Cause.Kind.GENERATION,
}


def causes_for(user: User) -> QuerySet[Cause]:
    """A limited user sees their own causes, and those with an entry or rule on their surfaces."""
    if user.surface_ids is None:
        return Cause.objects.all()
    entries = Entry.objects.filter(user.scope(), cause=OuterRef("pk"))
    rules = Rule.objects.filter(user.scope(), cause=OuterRef("pk"))
    return Cause.objects.filter(Q(owner=user) | Q(Exists(rules)) | Q(Exists(entries)))


def surviving(user: User, pk: int) -> QuerySet[Cause]:
    """The cause with this id or, once it is merged, the one it was merged into."""
    target = Cause.objects.filter(pk=pk).values("merged_into")
    return causes_for(user).filter(Q(pk=pk) | Q(pk__in=target), merged_into=None)


def cause_for(user: User, pk: int) -> Cause:
    """The one way to load a cause for a user."""
    if cause := surviving(user, pk).select_related("owner").first():
        return cause
    raise Http404


def matching(user: User, text: str = "") -> QuerySet[Cause]:
    """Unmerged causes whose title has every word, or whose id is the text."""
    found = causes_for(user).filter(merged_into=None)
    words = Q(*(containing("title", word) for word in text.split()[:_MOST_WORDS]))
    number = text.strip().removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) < 19:
        words |= Q(pk=int(number))
    return found.filter(words)


def search(user: User, text: str, limit: int = 8) -> list[Cause]:
    """Live causes first, then the newest."""
    return list(matching(user, text).order_by(_LIVE_FIRST, "-pk")[:limit])


def counted(causes: QuerySet[Cause], user: User) -> QuerySet[Cause]:
    """With the counts of linked entries, and those that produce most failures now first."""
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
    """Its linked cause; else where entries most like it were escalated; else a new one."""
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
    """A title and a kind for the cause of failures with these fields."""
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
