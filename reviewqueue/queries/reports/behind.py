"""The decisions and the answers behind a figure."""

import re
from collections.abc import Sequence

from django.db.models import F, Q, QuerySet

from reviewqueue.errors import RefusedError
from reviewqueue.models import Decision, Outcome, Surface
from reviewqueue.models.reports import AnswerTally
from reviewqueue.queries.reports import breakdowns, reviewing, traffic
from reviewqueue.queries.reports.weeks import Week

Choices = dict[str, tuple[str, Q]]  # By the word in an address: a label, and which rows.

OUTCOMES: Choices = {
    "": ("Any", Q()),
    Outcome.ACCEPT: ("Accepts", Q(outcome=Outcome.ACCEPT)),
    Outcome.REPAIR: ("Repairs", Q(outcome=Outcome.REPAIR)),
    Outcome.ESCALATE: ("Escalations", Q(outcome=Outcome.ESCALATE)),
}
KINDS: Choices = {
    "": ("One at a time", Q(bulk=None)),
    "bulk": ("In bulk", Q(bulk__isnull=False)),
    "all": ("Either way", Q()),
}
_UNSEEN, _UNSUPPORTED = Q(verified__lt=F("checked")), Q(supported__lt=F("judged"))
HAVING: Choices = {
    "": ("Anything", Q()),
    "failure": ("A citation that failed either gate", _UNSEEN | _UNSUPPORTED),
    "provenance": ("A citation that failed provenance", _UNSEEN),
    "support": ("A citation that failed support", _UNSUPPORTED),
    "judged": ("A judged citation", Q(judged__gt=0)),
    "unsupported": ("An unsupported claim", Q(unsupported_claims__gt=0)),
    "uncited": ("An uncited claim", Q(cited_claims__lt=F("claims"))),
    "unverified": ("An unverified citation", Q(unverified__gt=0)),
    "pending": ("A citation waiting for the judge", Q(pending__gt=0)),
    "errors": ("A citation with only judge errors", Q(errors__gt=0)),
}


def decisions(
    surfaces: Sequence[Surface], week: Week, outcome: str, kind: str, reason: str
) -> QuerySet[Decision]:
    """List the matching decisions that have not been undone, newest first."""
    found = reviewing.decisions([surface.pk for surface in surfaces], [week]).filter(
        _chosen("outcome", outcome, OUTCOMES),
        _chosen("kind", kind, KINDS),
        Q(reason=reason) if reason else Q(),
    )
    return found.select_related("entry", "reviewer", "surface").order_by("-pk")


def answers(
    surfaces: Sequence[Surface], week: Week, having: str, by: str, value: str
) -> QuerySet[AnswerTally]:
    """List the logged answers behind a figure, newest first.

    `by` names a breakdown, and `value` one of its rows.
    """
    found = traffic.tallies([surface.pk for surface in surfaces], [week])
    found = found.filter(_chosen("having", having, HAVING), _row_of_breakdown(by, value))
    named = found.annotate(request_id=F("answer__request_id"), question=F("answer__question"))
    return named.select_related("surface").order_by("-given_at", "-pk")


def _row_of_breakdown(by: str, value: str) -> Q:
    if not by:
        return Q()
    if by not in breakdowns.TITLES:
        raise RefusedError(f"The filter by is one of: {', '.join(breakdowns.TITLES)}.")
    if by != breakdowns.RANK:
        return Q(**{by: value})
    if value not in breakdowns.RANK_BANDS:
        raise RefusedError(f"A rank is one of: {', '.join(filter(None, breakdowns.RANK_BANDS))}.")
    return Q(ranks__regex=f"(^| ){re.escape(value)}:")


def _chosen(name: str, word: str, choices: Choices) -> Q:
    if word not in choices:
        raise RefusedError(f"The filter {name} is one of: {', '.join(filter(None, choices))}.")
    return choices[word][1]
