"""Causes that the queue proposes: open entries whose shared fields stand out from the traffic."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Case, Count, Max, Min, Q, QuerySet, When

from judges.statistics.contrasts import LEAST_ANSWERS
from judges.statistics.proposals import Finding, explain
from reviewqueue import keys
from reviewqueue.choices import NewCause
from reviewqueue.models import Cause, Entry, Surface, User
from reviewqueue.models.causes import Rule
from reviewqueue.queries.causes import FAILED, named
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.proposal_evidence import gather
from reviewqueue.queries.proposal_figures import Figures, figures_of

# A search of this many failures is reused for this long, or until failures have grown or,
# by being accepted, shrunk this much.
_WORTH_KEEPING, _KEEP_SECONDS, _GROWTH, _SHRINKING = 500, 300, 1.1, 0.98


@dataclass
class Proposal:
    conditions: dict[str, str]
    figures: Figures
    is_sampled: bool  # The figures are; the count never is.
    entries: QuerySet[Entry]
    count: int
    newest_id: int
    since: datetime

    @property
    def key(self) -> str:
        return keys.digest(*(part for item in sorted(self.conditions.items()) for part in item))

    @property
    def cause(self) -> NewCause:
        return named(self.conditions)

    @property
    def wanted(self) -> EntryFilter:
        return EntryFilter().but(**self.conditions)


class _Search(NamedTuple):
    findings: list[Finding]
    figures: list[Figures]
    is_sampled: bool
    stored: int  # Failures, at the time.


def proposals(user: User) -> list[Proposal]:
    """List the proposed causes, largest first. No entry is in two of them."""
    search = _search(user)
    if not search.findings:
        return []
    entries = Entry.objects.filter(user.scope(), state__in=Entry.UNDECIDED)
    entries = entries.annotate(finding=_first_of(search.findings))
    totals = entries.values_list("finding").annotate(n=Count("*"))
    found = [
        Proposal(
            search.findings[index].conditions,
            search.figures[index],
            search.is_sampled,
            entries.filter(finding=index),
            count,
            *rest,
        )
        for index, count, *rest in totals.annotate(Max("pk"), Min("given_at")).order_by("finding")
        if index is not None and count >= LEAST_ANSWERS and search.figures[index].still_stands_out
    ]
    return sorted(found, key=lambda proposal: -proposal.count)


def _first_of(findings: list[Finding]) -> Case:
    """Return the index of the first finding that an entry fits, unless a cause explains it
    already.
    """
    fixed = list(Rule.objects.filter(cause__state=Cause.State.FIXED).select_related("surface"))
    surfaces = dict(Surface.objects.values_list("name", "pk"))
    cases = []
    for index, finding in enumerate(findings):
        wanted = finding.conditions.items()
        having = Q(*((n, surfaces.get(v) if n == "surface" else v) for n, v in wanted))
        # A fixed cause's broad rule must not hide a new fault, so only as narrow a one counts.
        known = {rule.cause_id for rule in fixed if rule.conditions.items() >= wanted}
        unexplained = Q(cause=None) | Q(cause__in={rule.cause_id for rule in fixed} - known)
        cases.append(When(having, then=Case(When(unexplained, then=index))))
    return Case(*cases)


def _search(user: User) -> _Search:
    stored = Entry.objects.filter(user.scope(), state__in=FAILED).count()
    key = f"proposals-{keys.digest(str(user.surface_ids and sorted(user.surface_ids)))}"
    kept: _Search | None = cache.get(key)
    if kept and kept.stored * _SHRINKING <= stored <= kept.stored * _GROWTH:
        return kept
    evidence, is_sampled = gather(user)
    findings = explain(evidence)
    search = _Search(findings, [figures_of(f, evidence) for f in findings], is_sampled, stored)
    if is_sampled or len(evidence.failures) >= _WORTH_KEEPING:
        cache.set(key, search, _KEEP_SECONDS)
    return search
