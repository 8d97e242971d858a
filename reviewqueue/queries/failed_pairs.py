"""What the stored calls tell of a text that a judge keeps failing on."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from citations.verdicts import USABLE_SUPPORT, Support
from judges.base import Pair, Version
from reviewqueue.models import Judgement
from reviewqueue.queries.judges import pair_key, version_key


def failures_of(version: Version, pairs: Collection[Pair]) -> tuple[int, datetime]:
    """Say how often the least tried of these has ended in an error, and when it first did."""
    errors = _calls(version).filter(pair_key__in=map(pair_key, pairs), support=Support.ERROR)
    rows = errors.values("pair_key").annotate(count=Count("pk"), first=Min("created_at"))
    found = [(row["count"], row["first"]) for row in rows]
    return min(found) if len(found) == len(pairs) else (0, timezone.now())


def has_judged_since(version: Version, moment: datetime) -> bool:
    latest = _calls(version).filter(support__in=USABLE_SUPPORT).order_by("-pk").first()
    return latest is not None and latest.created_at >= moment


def _calls(version: Version) -> QuerySet[Judgement]:
    return Judgement.objects.filter(version__key=version_key(version))
