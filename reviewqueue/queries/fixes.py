"""Whether a fix worked: matching failures before it, and in answers given after it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import (
    Count,
    Exists,
    Func,
    IntegerField,
    Max,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
)
from django.utils import timezone

from citations.reasons import Gate
from citations.records import Kind
from citations.verdicts import Provenance, Support
from judges.statistics.clustered import Sums, add_up, clustered
from judges.statistics.intervals import Rate
from reviewqueue.models import Answer, Cause, Citation, Entry, Surface, User, Verdict
from reviewqueue.models.causes import Rule
from reviewqueue.queries.cause_rules import any_of, failures, matched_after_fix, matched_by

WINDOW = timedelta(days=28)
WEEK = timedelta(days=7)
_LEAST_ANSWERS = 3  # With a failure, before a rate can pass a limit.
_NUMBERED = re.compile(r"(\D*?)v?(\d{1,18}(?:[._-]\d{1,18})*)", re.ASCII | re.IGNORECASE)
_OF_THE_ANSWER = ("surface_id", "model", "chunking_strategy", "assembly_version", "producing_agent")
_CHECKED = {
    Gate.PROVENANCE: Q(
        gate=Verdict.Check.PROVENANCE, result__in=(Provenance.PASS, Provenance.FAIL)
    ),
    Gate.SUPPORT: Q(
        gate=Verdict.Check.SUPPORT,
        result__in=(Support.YES, Support.PARTIAL, Support.NO, Support.ERROR),
    ),
}


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    failures: int  # From any kind of record.
    hits: int  # Those in the logged citations of `rate`.
    rate: Rate | None

    @property
    def daily(self) -> float | None:
        """Return the failures a day, or None for a period shorter than that."""
        days = (self.end - self.start) / timedelta(days=1)
        return self.failures / days if days >= 1 else None


@dataclass(frozen=True)
class Effect:
    before: Period
    after: Period
    seen_again: int
    last_seen: Entry | None
    undated: int  # Matching failures that arrived after the fix, and may be from before it.
    has_traffic_since: bool  # Until some has come, no failures say nothing.

    @property
    def change(self) -> str:
        """Name the change: unclear while the intervals overlap, and blank without both rates."""
        before, after = self.before.rate, self.after.rate
        if not (before and after):
            return ""
        return (
            "fell" if after.high < before.low else "rose" if after.low > before.high else "unclear"
        )


class Fix:
    """A cause's fix, as far as one user can see it."""

    def __init__(self, cause: Cause, rules: Sequence[Rule], user: User, at: datetime) -> None:
        self.cause, self.rules, self.user, self.at = cause, rules, user, at

    @classmethod
    def of(cls, cause: Cause, rules: Sequence[Rule], user: User) -> "Fix | None":
        return cls(cause, rules, user, cause.fixed_at) if cause.fixed_at and rules else None

    def older_among(self, versions: Collection[str]) -> set[str]:
        """Pick the versions older than the fix: by number if both have one, else by first use."""
        fixed = self.cause.fixed_version
        others = set(versions) - {"", fixed} if fixed else set()
        ours = _numbered(fixed)
        numbers = {v: n[1] for v in others if (n := _numbered(v)) and ours and n[0] == ours[0]}
        older = {version for version, number in numbers.items() if ours and number < ours[1]}
        if unordered := others - set(numbers):
            answers = Answer.objects.filter(assembly_version__in=[*unordered, fixed])
            first = dict(answers.values_list("assembly_version").annotate(Min("given_at")))
            release = first.get(fixed, self.at)
            older |= {version for version in unordered if first.get(version, release) < release}
        return older

    def seen_again(self) -> QuerySet[Entry]:
        return self._matching_since.exclude(assembly_version__in=self._older_with_failures)

    def effect(self) -> Effect:
        again = self.seen_again().order_by("-given_at", "-pk")
        undated = failures(self.user).filter(
            matched_after_fix(self.rules), dated=False, given_at__gt=self.at
        )
        surfaces = {rule.surface_id for rule in self.rules}
        since = Answer.objects.filter(self.user.scope(), dated=True, given_at__gt=self.at)
        return Effect(
            self._before(),
            self.after(WINDOW),
            seen_again=again.count(),
            last_seen=again.first(),
            undated=undated.count(),
            has_traffic_since=(
                since if None in surfaces else since.filter(surface__in=surfaces)
            ).exists(),
        )

    def after(self, span: timedelta) -> Period:
        """Count the failures since the fix, but no further back than `span`."""
        now = timezone.now()
        start = max(self.at, now - span)
        answers = self._traffic([rule.columns_after_fix for rule in self.rules])
        answers = answers.filter(dated=True, given_at__gt=start)
        if self.cause.fixed_version:
            versions = answers.values_list("assembly_version", flat=True).distinct()
            answers = answers.exclude(assembly_version__in=self.older_among(list(versions)))
        count = self.seen_again().filter(given_at__gt=start).count()
        return Period(start, now, count, *self._rate(answers, matched_after_fix(self.rules)))

    def passes_its_limit(self) -> bool:
        """Say whether the cause is over its limit.

        A rate is when all of its interval is above the limit, so that chance alone is not.
        """
        cause, again = self.cause, self.seen_again()
        week = again.filter(given_at__gt=timezone.now() - WEEK)
        if cause.weekly_limit is not None and week.count() > cause.weekly_limit:
            return True
        answers = again.values("request_key").distinct()
        if cause.rate_limit is None or answers.count() < _LEAST_ANSWERS:
            return False
        rates = (self.after(span).rate for span in (WEEK, WINDOW))
        return any(rate and rate.low > cause.rate_limit for rate in rates)

    @cached_property
    def _matching_since(self) -> QuerySet[Entry]:
        matching = failures(self.user).filter(matched_after_fix(self.rules))
        return matching.filter(dated=True, given_at__gt=self.at)

    @cached_property
    def _older_with_failures(self) -> set[str]:
        versions = self._matching_since.values_list("assembly_version", flat=True).distinct()
        return self.older_among(list(versions)) if self.cause.fixed_version else set()

    def _before(self) -> Period:
        """Return the time in which it failed: up to four weeks before its last failure, until the
        fix.
        """
        matching = failures(self.user).filter(matched_by(self.rules), given_at__lte=self.at)
        last = matching.aggregate(last=Max("given_at"))["last"] or self.at
        found = matching.filter(given_at__gte=last - WINDOW).aggregate(
            count=Count("*"), first=Min("given_at")
        )
        start = found["first"] or last - WINDOW
        answers = self._traffic([rule.columns for rule in self.rules])
        answers = answers.filter(given_at__gte=start, given_at__lte=self.at)
        hits, rate = self._rate(answers, matched_by(self.rules))
        # Failures that were only imported say nothing about the logged answers beside them.
        return Period(start, self.at, found["count"], hits, rate if hits else None)

    def _traffic(self, rules: list[dict[str, str | int]]) -> QuerySet[Answer]:
        """Return the logged answers in which a matching failure could have been found and
        queued.
        """
        surfaces = Surface.objects.filter(self.user.scope("pk")).exclude(mode=Surface.Mode.SHADOW)
        answers = Answer.objects.filter(surface__in=surfaces).exclude(kind=Kind.FAILURE)
        parts = [Q(**{n: v for n, v in rule.items() if n in _OF_THE_ANSWER}) for rule in rules]
        return answers.filter(any_of(parts)) if all(parts) else answers

    def _rate(self, answers: QuerySet[Answer], matches: Q) -> tuple[int, Rate | None]:
        gates = {rule.gate for rule in self.rules}
        if gates & {Gate.COVERAGE, Gate.AUDIT}:  # These failures are not of single citations.
            return 0, None
        citations = Citation.objects.filter(claim__answer=OuterRef("pk"))
        if len(gates) == 1 and (checked := _CHECKED.get(gates.pop())):
            verdicts = Verdict.objects.filter(checked, citation=OuterRef("pk"))
            citations = citations.filter(Exists(verdicts))
        failed = failures(self.user).filter(matches, answer=OuterRef("pk"), citation__isnull=False)
        alike = answers.values_list(_count(failed), _count(citations)).annotate(times=Count("*"))
        sums = add_up(Sums.of(min(hits, n), n, times=times) for hits, n, times in alike)
        return round(sums.hits), clustered(sums)


def _count(rows: QuerySet[Entry] | QuerySet[Citation]) -> Subquery:
    return Subquery(rows.values(n=Func("pk", function="COUNT", output_field=IntegerField())))


def _numbered(version: str) -> tuple[str, list[int]] | None:
    if found := _NUMBERED.fullmatch(version):
        return found[1].casefold(), [int(part) for part in re.split("[._-]", found[2])]
    return None
