"""How wrong one version of a judge is on one surface."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import Count, F, FilteredRelation, Q, QuerySet, Sum

import judges
from citations.reasons import Gate
from citations.verdicts import USABLE_SUPPORT, Support
from judges.base import JudgeError, Thresholds, Version
from judges.statistics import planning
from judges.statistics.judge_error import Estimate, Label, Traffic, estimate, traffic_like
from judges.thresholds import verdict_under
from reviewqueue.models import JudgeVersion, Order, Sample, Surface
from reviewqueue.models.calibration import JudgedCitation, Trial
from reviewqueue.models.queue import LOTS
from reviewqueue.queries.draws import reaches
from reviewqueue.queries.judges import NO_JUDGE, judge_name, load_judge, scorer_key, thresholds_of

LABELS_TO_ENFORCE = 100
MOST_DECISIONS = 5_000  # The newest. More would not narrow an interval that audits decide.
_WASTEFUL = 0.1  # A false-fail rate that is worth doing something about.


def as_version(row: JudgeVersion) -> Version:
    yes, partial = row.yes_threshold, row.partial_threshold
    thresholds = None if yes is None else Thresholds(yes, partial)
    return Version(row.name, row.model, row.prompt_version, thresholds)


def version_in_use(surface: Surface) -> Version | None:
    name = judge_name(surface)
    with suppress(JudgeError):  # Only the workers need have the keys or the model.
        return judge.version if (judge := load_judge(name)) else None
    latest = JudgeVersion.objects.filter(name=name).order_by("pk").last()
    if not latest:
        return None
    version = as_version(latest)
    return replace(version, thresholds=thresholds_in_turn(version)[0])


def thresholds_in_turn(version: Version) -> list[Thresholds | None]:
    """List the thresholds in force, then what each rollback restores, down to the judge's own."""
    applied = thresholds_of(version).filter(rolled_back_at=None)
    return [*(Thresholds(row.yes, row.partial) for row in applied), _own_thresholds(version)]


def _own_thresholds(version: Version) -> Thresholds | None:
    with suppress(JudgeError):
        if judge := judges.load(version.name):
            return judge.version.thresholds
    never_applied = JudgeVersion.objects.filter(name=version.name, model=version.model).exclude(
        pk__in=thresholds_of(version).values("version")
    )
    row = never_applied.filter(prompt_version=version.prompt_version).order_by("pk").last()
    return (as_version(row) if row else version).thresholds


def gives_scores(surface: Surface, version: Version) -> bool:
    """Say whether a judge gives scores.

    A chat judge does where its endpoint gives log probabilities.
    """
    return bool(version.thresholds) or judged_by(surface, version).exclude(score=None).exists()


def versions_on(surface: Surface) -> list[JudgeVersion]:
    """List the judge versions that gave the surface a verdict or a score, newest first."""
    judged = JudgedCitation.objects.filter(surface=surface)
    scorers = set(judged.values_list("scorer", flat=True).distinct())
    return [row for row in JudgeVersion.objects.order_by("-pk") if scorer_key(row) in scorers]


def usual_version(surface: Surface) -> Version | None:
    """Return the judge version in use, or with no judge the last that there was."""
    if judge_name(surface) != NO_JUDGE:
        return version_in_use(surface)
    return next(map(as_version, versions_on(surface)), None)


def judged_by(surface: Surface, version: Version) -> QuerySet[JudgedCitation]:
    return JudgedCitation.objects.filter(surface=surface, scorer=scorer_key(version))


def with_verdict(version: Version, verdict: Support) -> Q:
    """Do what `verdict_under` does, as a filter on judged citations."""
    if not version.thresholds:
        return Q(support=verdict)
    yes, partial = version.thresholds
    is_no = Q(support=Support.NO) if partial is None else Q(score__lt=partial)
    scored = {
        Support.YES: Q(score__gte=yes),
        Support.PARTIAL: Q(score__lt=yes) & ~is_no,
        Support.NO: Q(score__lt=yes) & is_no,
    }
    return scored[verdict] | Q(score=None, support=verdict)


def traffic_of(surface: Surface, version: Version) -> Traffic:
    found = judged_by(surface, version).aggregate(
        crowding=Sum("answer_size", default=0),
        **{v.value: Count("lot", filter=with_verdict(version, v)) for v in USABLE_SUPPORT},
    )
    counts = {verdict: found[verdict] for verdict in USABLE_SUPPORT}
    # As if each answer passed or failed as a whole, which is the worst case.
    return Traffic(counts, sum(counts.values()) ** 2 / max(found["crowding"], 1))


@dataclass(frozen=True)
class Measured:
    surface: Surface
    version: Version
    traffic: Traffic
    labels: Sequence[Label]
    table: Counter[tuple[Support, str]]  # By verdict, and by blind label or decision.
    unjudged: int = 0  # Blind labels of which this version has said nothing yet.

    @property
    def judged(self) -> int:
        return int(sum(self.traffic.counts.values()))

    @property
    def passing(self) -> float | None:
        return self.traffic.counts[Support.YES] / self.judged if self.judged else None

    @property
    def blind(self) -> int:
        return sum(label.blind for label in self.labels)

    @property
    def blind_passes(self) -> int:
        return sum(label.blind and label.verdict == Support.YES for label in self.labels)

    @cached_property
    def estimate(self) -> Estimate:
        return estimate_from(self.traffic, self.labels)

    @cached_property
    def audits_needed(self) -> int | None:
        """Count the audits needed for a 10-point margin, or None if traffic is too little."""
        needed = planning.audits_needed(self.estimate)
        return None if needed and needed > self.judged - self.blind else needed

    @property
    def grade(self) -> str:
        """Say how the false-pass rate stands against the surface's limit."""
        if not (rate := self.estimate.false_pass):
            return "unknown"
        if rate.high < self.surface.false_pass_limit:
            return "within"
        return "over" if rate.low > self.surface.false_pass_limit else "undecided"

    @property
    def is_too_strict(self) -> bool:
        rate = self.estimate.false_fail
        return rate is not None and rate.low > _WASTEFUL

    @property
    def obstacle(self) -> str:
        """Say why this judge may not enforce, or return "" when it may."""
        rate, limit = self.estimate.false_pass, self.surface.false_pass_limit
        if self.blind < LABELS_TO_ENFORCE:
            return f"it has {self.blind} of the {LABELS_TO_ENFORCE} blind labels needed"
        if not rate:
            return "its false-pass rate is not measured"
        if rate.high >= limit:
            return (
                f"its false-pass rate may be as high as {rate.high:.1%}, "
                f"and the limit is {limit * 100:g}%"
            )
        return ""


def estimate_from(traffic: Traffic, labels: Sequence[Label]) -> Estimate:
    is_thin = sum(traffic.counts.values()) < sum(label.blind for label in labels)
    return estimate(traffic_like(labels) if is_thin else traffic, labels)


def measure(surface: Surface, version: Version) -> Measured:
    """Gather a judge's labels in four queries.

    Each citation or pair counts once, an audit before a decision.
    """
    tried = Trial.objects.filter(sample__surface=surface, scorer=scorer_key(version))
    trials = {
        pk: (support, score)
        for pk, support, score in tried.exclude(support=Support.ERROR).values_list(
            "sample", "support", "score"
        )
    }
    labels, seen, unjudged = [], set(), 0
    table: Counter[tuple[Support, str]] = Counter()
    for row, weight in _weighted_samples(surface, version):
        if (identity := row["citation"] or row["pair_key"]) in seen:
            continue
        seen.add(identity)
        said = (row["support"], row["score"]) if row["support"] else trials.get(row["pk"])
        if not said:
            unjudged += 1
            continue
        verdict, score = verdict_under(version.thresholds, Support(said[0]), said[1]), said[1]
        blind = row["source"] in (Sample.Source.AUDIT, Sample.Source.IMPORT)
        answer = row["answer"] or identity
        labels.append(Label(verdict, row["supported"], answer, blind, weight, score))
        table[verdict, row["label"] if blind else row["source"]] += 1
    return Measured(surface, version, traffic_of(surface, version), labels, table, unjudged)


def obstacle_to_enforcing(surface: Surface) -> str:
    version = version_in_use(surface)
    return measure(surface, version).obstacle if version else "it has judged nothing yet"


def _about_the_judge(surface: Surface) -> QuerySet[Sample]:
    return Sample.objects.filter(surface=surface, gate=Gate.SUPPORT, bulk=False)


def blind_samples(surface: Surface) -> QuerySet[Sample]:
    """List the first opinions of blind audits, and the pairs that were declared random."""
    return _about_the_judge(surface).filter(Q(draw__second=False) | Q(pair_set__is_random=True))


def _weighted_samples(surface: Surface, version: Version) -> Iterator[tuple[Any, float]]:
    drawn = ("draw__version", "draw__verdict", "draw__probability", "draw__population")
    blind = list(_with_verdicts(blind_samples(surface), version, *drawn).order_by("pk"))
    yield from zip(blind, _weights(blind), strict=True)
    decided = _about_the_judge(surface).filter(decision__isnull=False)
    judged = _with_verdicts(decided, version).filter(support__isnull=False)
    yield from ((row, 1.0) for row in _not_picked_by_score(surface, judged))


def _not_picked_by_score(surface: Surface, decided: QuerySet[Any, Any]) -> Iterator[Any]:
    """Yield the decisions that were not picked by score.

    The priority order picks by score, so of its decisions only the random sample is kept.
    """
    rows = decided.annotate(
        handed_by=F("decision__handed_by"),
        reason=F("decision__reason"),
        opened_at=F("decision__entry__opened_at"),
        lot=F("decision__entry__claim_key"),
    ).order_by("-pk")[:MOST_DECISIONS]
    picked = [row["opened_at"] for row in rows if row["handed_by"] == Order.PRIORITY]
    reach = reaches([surface.pk], min(picked)) if picked else {}
    for row in rows:
        is_picked = row["handed_by"] == Order.PRIORITY
        if not is_picked or row["lot"] / LOTS <= reach[surface.pk, row["reason"]].since(
            row["opened_at"]
        ):
            yield row


def _with_verdicts(samples: QuerySet[Sample], version: Version, *more: str) -> QuerySet[Any, Any]:
    said = FilteredRelation(
        "citation__judged", condition=Q(citation__judged__scorer=scorer_key(version))
    )
    rows: QuerySet[Any] = samples.annotate(said=said)
    return rows.values(
        *("pk", "source", "label", "supported", "citation", "pair_key", *more),
        answer=F("citation__claim__answer"),
        support=F("said__support"),
        score=F("said__score"),
    )


def _weights(rows: Sequence[Any]) -> Iterator[float]:
    """Return a verdict's share of the traffic when it was drawn, over its share of the labels.

    So an audit keeps its meaning under a later version, whose verdicts cut the traffic otherwise.
    """
    of_version = Counter(row["draw__version"] for row in rows)
    of_verdict = Counter((row["draw__version"], row["draw__verdict"]) for row in rows)
    for row in rows:
        if (version := row["draw__version"]) is None:
            yield 1.0  # Declared random.
        else:
            of_traffic = 1 / (row["draw__probability"] * row["draw__population"])
            yield of_traffic * of_version[version] / of_verdict[version, row["draw__verdict"]]
