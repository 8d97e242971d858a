"""Each reviewer's week: their decisions, how long those took, and how second looks went."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from judges.statistics.intervals import Rate, wilson
from judges.statistics.medians import Median, median_of
from reviewqueue.models import Outcome, SecondLook, Surface, User
from reviewqueue.queries.reports import reviewing
from reviewqueue.queries.reports.weeks import Week, within
from reviewqueue.roles import Right


@dataclass
class ReviewerWeek:
    reviewer: str = ""
    week: Week | None = None
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    agreed: list[bool] = field(default_factory=list)

    @property
    def decisions(self) -> int:
        return self.outcomes.total()

    @property
    def mix(self) -> dict[str, Rate | None]:
        names = {
            "accept_rate": Outcome.ACCEPT,
            "repair_rate": Outcome.REPAIR,
            "escalation_rate": Outcome.ESCALATE,
        }
        return {name: wilson(self.outcomes[one], self.decisions) for name, one in names.items()}

    @property
    def median_seconds(self) -> Median | None:
        return median_of(self.seconds)

    @property
    def agreement(self) -> Rate | None:
        return wilson(sum(self.agreed), len(self.agreed))


def figures(reader: User, surfaces: Sequence[Surface], weeks: Sequence[Week]) -> list[ReviewerWeek]:
    """List reviewers' weeks by name, since this is no ranking. A reviewer gets only their own."""
    rows: dict[tuple[str, Week], ReviewerWeek] = defaultdict(ReviewerWeek)
    made = reviewing.decisions([surface.pk for surface in surfaces], weeks).filter(bulk=None)
    if not (sees_all := reader.can(Right.COMPARE_REVIEWERS)):
        made = made.filter(reviewer=reader)
    last: dict[str, datetime] = {}
    columns = ("reviewer__username", "outcome", "taken_at", "made_at")
    for name, outcome, taken_at, made_at in made.order_by("made_at").values_list(*columns):
        row = rows[name, Week.of(made_at)]
        row.outcomes[outcome] += 1
        if taken_at:  # An entry may have been held while they were still on the one before.
            row.seconds.append((made_at - max(taken_at, last.get(name, taken_at))).total_seconds())
        last[name] = made_at
    blind = SecondLook.objects.filter(within("looked_at", weeks), surface__in=surfaces).exclude(
        origin=SecondLook.Origin.DISPUTED
    )
    people = ("reviewer__username", "decision__reviewer__username")
    for *names, second, first, at in blind.values_list(
        *people, "outcome", "decision__outcome", "looked_at"
    ):
        for name in names:
            if sees_all or name == reader.username:
                rows[name, Week.of(at)].agreed.append(
                    (first == Outcome.ACCEPT) == (second == Outcome.ACCEPT)
                )
    for (name, week), row in rows.items():
        row.reviewer, row.week = name, week
    return [
        rows[key] for key in sorted(sorted(rows, reverse=True), key=lambda key: key[0].casefold())
    ]
