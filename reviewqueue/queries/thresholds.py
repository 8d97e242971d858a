"""Fitting a threshold on half of the labels, and trying it on the other half."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from citations.verdicts import Support
from judges.base import Thresholds, Version
from judges.statistics.fitting import TooFewLabelsError, fit_threshold, with_yes_at
from judges.statistics.judge_error import Estimate, Label, Traffic
from judges.thresholds import verdict_under
from reviewqueue import keys
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import AppliedThreshold, Job, Surface
from reviewqueue.queries.judge_error import (
    Measured,
    estimate_from,
    gives_scores,
    measure,
    thresholds_in_turn,
    traffic_of,
    version_in_use,
)
from reviewqueue.queries.judges import judge_name, thresholds_of
from reviewqueue.queries.queue_effect import QueueEffect, queue_effect

JUDGE_STORED = "judge_stored"


class Side(NamedTuple):
    estimate: Estimate
    failures: int  # Among the citations judged so far.


class Preview(NamedTuple):
    surface: Surface
    judged: int
    blind: int  # The labels that it rests on, none of which the fit saw.
    before: Side
    after: Side


@dataclass(frozen=True)
class Fit:
    version: Version  # The one that it would replace.
    thresholds: Thresholds
    target: float
    fitted_on: int
    previews: list[Preview]  # The surface of the fit, then the judge's others.
    queues: list[QueueEffect]  # In the same order.

    @property
    def by_surface(self) -> list[tuple[Preview, QueueEffect]]:
        return list(zip(self.previews, self.queues, strict=True))


@dataclass(frozen=True)
class Rollback:
    applied: AppliedThreshold  # The one in force.
    restored: Version
    restores: Thresholds | None  # None gives a chat judge its own word back.
    served: list[Surface]

    @property
    def guarded(self) -> list[Surface]:
        """List the surfaces where the judge holds answers and would now pass more of them."""
        is_lower = not self.restores or self.restores.yes < self.applied.yes
        return [surface for surface in self.served if surface.enforces and is_lower]

    @cached_property
    def obstacles(self) -> list[str]:
        """Say why the guard would refuse it without a reason."""
        return [
            f"The judge holds answers on {surface}, where {obstacle}."
            for surface in self.guarded
            if (obstacle := measure(surface, self.restored).obstacle)
        ]


def in_words(thresholds: Thresholds | None) -> str:
    return f"{thresholds.yes:g}" if thresholds else "none"


def scoring_version(surface: Surface) -> tuple[Version, Thresholds | None]:
    version = version_in_use(surface)
    if not version or not gives_scores(surface, version):
        raise RefusedError(
            f"The judge of {surface} gives no score, so there is no threshold to fit."
        )
    return version, version.thresholds


def surfaces_served_by(name: str) -> list[Surface]:
    return [surface for surface in Surface.objects.all() if judge_name(surface) == name]


def fit(surface: Surface, target: float, also_on: Sequence[Surface] = ()) -> Fit:
    """Fit a threshold to a surface's labels.

    The same labels always give the same fit. Nothing is changed until it is applied.
    """
    version, old = scoring_version(surface)
    measured = measure(surface, version)
    used = [label for label in measured.labels if _is_for_fitting(label)]
    spare = [label for label in measured.labels if not _is_for_fitting(label)]
    try:
        yes = fit_threshold(estimate_from(measured.traffic, used), used, target)
    except TooFewLabelsError as error:
        raise RefusedError(str(error)) from None
    new = with_yes_at(yes, old)
    unused = [replace(measured, labels=spare), *(measure(other, version) for other in also_on)]
    queues = [queue_effect(it.surface, replace(version, thresholds=new)) for it in unused]
    return Fit(version, new, target, len(used), [_preview(it, new) for it in unused], queues)


def rollback_of(surface: Surface, applied_id: int) -> Rollback:
    """Plan a rollback by id, so that a stale page takes back only the threshold it showed."""
    version, _ = scoring_version(surface)
    applied = thresholds_of(version).filter(rolled_back_at=None).first()
    if not applied or applied.pk != applied_id:
        raise ConflictError("That threshold is not in force any more.")
    before = thresholds_in_turn(version)[1]
    served = surfaces_served_by(judge_name(surface))
    return Rollback(applied, replace(version, thresholds=before), before, served)


def _is_for_fitting(label: Label) -> bool:
    """Put half of the labels in the fitting set, by answer, since its citations resemble each
    other.
    """
    return keys.number(label.answer) % 2 == 0


def _preview(measured: Measured, thresholds: Thresholds) -> Preview:
    traffic = traffic_of(measured.surface, replace(measured.version, thresholds=thresholds))
    labels = [
        label._replace(verdict=verdict_under(thresholds, label.verdict, label.score))
        for label in measured.labels
    ]
    before, after = _side(measured.traffic, measured.labels), _side(traffic, labels)
    return Preview(measured.surface, measured.judged, measured.blind, before, after)


def _side(traffic: Traffic, labels: Sequence[Label]) -> Side:
    failures = traffic.counts[Support.PARTIAL] + traffic.counts[Support.NO]
    return Side(estimate_from(traffic, labels), int(failures))


def is_judging_stored(surface: Surface) -> bool:
    return Job.objects.filter(kind=JUDGE_STORED, surface=surface, gave_up=False).exists()
