"""Judges side by side on the same samples."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from citations.reasons import Gate
from citations.verdicts import Support
from judges.statistics.comparison import Scorecard, Tried, scorecard
from reviewqueue.models import Job, JudgeState, JudgeVersion, Sample, Surface
from reviewqueue.models.calibration import PairSet, Trial

TRY_SAMPLES = "try_samples"
MOST_DIFFERENCES = 50


class Reference(NamedTuple):
    """The samples to compare on: a surface's, or one imported set."""

    surface_id: int | None = None
    set_id: int | None = None

    @classmethod
    def of(cls, source: Surface | PairSet) -> "Reference":
        return cls(source.pk, None) if isinstance(source, Surface) else cls(None, source.pk)

    @property
    def samples(self) -> QuerySet[Sample]:
        """Return the samples about the judge that have a passage.

        A pair counts once, as its audit.
        """
        imported = Sample.objects.filter(surface=self.surface_id, pair_set__isnull=False)
        latest = imported.values("pair_key").annotate(last=Max("pk")).values("last")
        of_surface = Q(surface=self.surface_id) & (Q(pair_set=None) | Q(pk__in=latest))
        chosen = Q(pair_set=self.set_id) if self.set_id else of_surface
        audited = Sample.objects.filter(surface=self.surface_id, draw__second=False)
        # What judges said of a pair still counts once its text is erased.
        has_text = Q(passage__size__gt=0) | Exists(Trial.objects.filter(sample=OuterRef("pk")))
        return (
            Sample.objects.filter(chosen, has_text, gate=Gate.SUPPORT, bulk=False)
            .exclude(draw__second=True)
            .exclude(decision__isnull=False, citation__in=audited.values("citation"))
        )


class Difference(NamedTuple):
    sample: Sample
    verdicts: list[Support]


@dataclass(frozen=True)
class Comparison:
    samples: int
    shared: int  # Those that every judge has been asked about, on which the figures rest.
    versions: list[JudgeVersion]
    cards: list[Scorecard]
    differing: int
    differences: list[Difference]


def versions_tried(reference: Reference) -> list[JudgeVersion]:
    tried = Trial.objects.filter(sample__in=reference.samples).values("version")
    return list(JudgeVersion.objects.filter(pk__in=tried).order_by("pk"))


def compare(reference: Reference, versions: list[JudgeVersion]) -> Comparison:
    rows = Trial.objects.filter(sample__in=reference.samples, version__in=versions).values_list(
        "sample", "version", "sample__label", "support", "score", "seconds", "tokens"
    )
    said: dict[int, dict[int, Tried]] = defaultdict(dict)
    for sample, version, label, verdict, score, seconds, tokens in rows.order_by("sample"):
        said[sample][version] = Tried(Support(label), Support(verdict), score, seconds, tokens)
    shared = {
        sample: [found[version.pk] for version in versions]
        for sample, found in said.items()
        if len(found) == len(versions)
    }
    differing = [sample for sample, tried in shared.items() if _differ(tried)]
    shown = Sample.objects.filter(pk__in=differing[:MOST_DIFFERENCES])
    return Comparison(
        samples=reference.samples.count(),
        shared=len(shared),
        versions=versions,
        cards=[scorecard([tried[n] for tried in shared.values()]) for n in range(len(versions))],
        differing=len(differing),
        differences=[
            Difference(sample, [tried.verdict for tried in shared[sample.pk]])
            for sample in shown.select_related("citation__claim").order_by("pk")
        ],
    )


def _differ(tried: list[Tried]) -> bool:
    """Say whether one judge passes what another does not.

    A judge alone is held against the label.
    """
    opinions = [it.verdict for it in tried] + ([tried[0].label] if len(tried) == 1 else [])
    return len({opinion == Support.YES for opinion in opinions}) > 1


class Owed(NamedTuple):
    job: Job
    name: str
    trouble: str

    @property
    def has_stopped(self) -> bool:
        """Say whether the job is parked or has given up, and so waits for a person."""
        return self.job.due_at is None


def owed_trials(reference: Reference) -> list[Owed]:
    troubles = dict(JudgeState.objects.values_list("name", "message"))
    return [
        Owed(job, name, job.error if job.gave_up else troubles.get(name, ""))
        for job in Job.objects.filter(kind=TRY_SAMPLES).order_by("pk")
        if Reference(*job.arguments["reference"]) == reference
        if (name := job.arguments["name"])
    ]
