"""What changed in a week: the kinds of failure that rose or fell, and what is behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Count, QuerySet
from django.utils import timezone

from citations.reasons import Reason
from judges.statistics.counts import surprise
from reviewqueue.models import Cause, Entry, User
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.causes import causes_for
from reviewqueue.queries.proposals import Proposal, proposals
from reviewqueue.queries.reports.weekly import Line
from reviewqueue.queries.reports.weeks import Week, within

MOST_SHIFTS = 3
_FALSE_ALARMS = 0.05  # The chance that a week with no change still has a sentence.
_LEAST_RATIO = 1.5  # Among very many entries even a trifle is beyond chance.
_MOST_OF = 0.5  # A cause is named when it has this share of the entries.


@dataclass
class Shift:
    """One reason on one surface, in a week that differs from the weeks before."""

    line: Line
    about: Reason
    count: int
    usual: float  # What the weeks before would have given, for this week's traffic.
    chance: float
    cause: Cause | None = None
    proposal: Proposal | None = None
    behind: int = 0  # How many of the entries the cause, or the proposal, has.
    conditions: dict[str, str] = field(default_factory=dict)  # The filter for those.

    @property
    def rose(self) -> bool:
        return self.count > self.usual


def shifts(lines: Sequence[Line], user: User) -> list[Shift]:
    """Find what changed in a week.

    `lines` are one week's, a surface each. Rises come first, the least likely at the top.
    """
    tested = [shift for line in lines for shift in _compared(line)]
    found = [
        shift
        for shift in tested
        if shift.chance < _FALSE_ALARMS / len(tested)
        and max(shift.count, shift.usual) >= _LEAST_RATIO * min(shift.count, shift.usual)
    ]
    found = sorted(found, key=lambda shift: (not shift.rose, shift.chance))[:MOST_SHIFTS]
    for shift in found:
        _explain(shift, user)
    return found


def can_be_compared(lines: Sequence[Line]) -> bool:
    return any(0 < _exposure_share(line) < 1 for line in lines)


def _compared(line: Line) -> Iterator[Shift]:
    share, before = _exposure_share(line), line.baseline.reasons
    for code in {*line.figures.reasons, *before} if 0 < share < 1 else ():
        now, then = (
            side[code]["entries"] if code in side else 0 for side in (line.figures.reasons, before)
        )
        if now or then:
            usual = then * share / (1 - share)
            yield Shift(line, describe(code), now, usual, surprise(now, then, share))


def _exposure_share(line: Line) -> float:
    """Return this week's part of the logged answers.

    With only failure records, its part of the time.
    """
    now, before = line.figures.counts["answers"], line.baseline.counts["answers"]
    if before:
        return now / (now + before)
    elapsed = min(timezone.now(), line.week.end) - line.week.start
    weeks, earlier = (
        max(elapsed / timedelta(weeks=1), 0),
        sum(bool(one.counts["entries"]) for one in line.before),
    )
    return weeks / (weeks + earlier) if earlier else 1.0


def _entries(shift: Shift, weeks: Sequence[Week]) -> QuerySet[Entry]:
    return Entry.objects.filter(
        Entry.STANDING,
        within("given_at", weeks),
        surface=shift.line.surface,
        reason=shift.about.code,
    )


def _explain(shift: Shift, user: User) -> None:
    """Find the cause behind a change.

    For a fall, the cause is that of the entries which have stopped coming.
    """
    week = shift.line.week
    entries = _entries(
        shift, [week] if shift.rose else (week - 1).and_before(len(shift.line.before))
    )
    counts = dict(entries.values_list("cause").annotate(Count("pk")).order_by())
    enough = _MOST_OF * sum(counts.values())
    if linked := [pk for pk, count in counts.items() if pk and count >= enough]:
        shift.cause = causes_for(user).filter(pk=linked[0]).first()
        shift.behind, shift.conditions = counts[linked[0]], {"cause": str(linked[0])}
    elif shift.rose:
        place = {"surface": str(shift.line.surface), "reason": shift.about.code}
        for proposal in proposals(user):
            wanted = dict(proposal.conditions)
            if (
                all(wanted.pop(name, value) == value for name, value in place.items())
                and (count := entries.filter(**wanted).count()) >= enough
            ):
                shift.proposal, shift.behind, shift.conditions = proposal, count, wanted
                return


def regressions(line: Line, user: User) -> list[tuple[Cause, int]]:
    """Return the causes that came back in this week, each with its entries from the week's
    answers.
    """
    back = causes_for(user).filter(within("regressed_at", [line.week]), merged_into=None)
    entries = Entry.objects.filter(
        user.scope(), Entry.STANDING, within("given_at", [line.week]), cause__in=back
    )
    entries = entries.filter(surface=line.surface) if line.surface else entries
    counts = dict(entries.values_list("cause").annotate(n=Count("pk")).order_by("-n")[:MOST_SHIFTS])
    return [(cause, counts[cause.pk]) for cause in back.filter(pk__in=counts)] if counts else []
