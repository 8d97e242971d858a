"""Which judge serves a surface, what it has said before, and how it is doing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from datetime import datetime

from django.db.models import Count, Min, Q, QuerySet

import judges
from citations.verdicts import USABLE_SUPPORT, Support
from judges import base
from judges.base import Judge, Pair, Thresholds, Version
from judges.replies import read_verdict
from judges.thresholds import verdict_under
from reviewqueue import keys
from reviewqueue.models import Answer, Job, Judgement, JudgeState, JudgeVersion, Surface, User
from reviewqueue.models.calibration import AppliedThreshold
from reviewqueue.models.evidence import text_of

NO_JUDGE = "none"
_RECENT_ANSWERS = 200


def judge_name(surface: Surface) -> str:
    return surface.judge or judges.default_name()


def load_judge(name: str) -> Judge | None:
    """Load a judge with its applied threshold, read each time so that every process follows."""
    judge = judges.load(name)
    if judge is None:
        return None
    applied = list(thresholds_of(judge.version))
    if in_force := next((row for row in applied if not row.rolled_back_at), None):
        judge = judges.load(name, thresholds=Thresholds(in_force.yes, in_force.partial))
    return StoredScoresFirst(judge) if judge and applied else judge


def has_answered(name: str) -> bool:
    return Judgement.objects.filter(version__name=name, support__in=USABLE_SUPPORT).exists()


def thresholds_of(version: Version) -> QuerySet[AppliedThreshold]:
    """List a version's thresholds, newest first, including those that were rolled back."""
    return AppliedThreshold.objects.filter(scorer=scorer_key(version)).order_by("-pk")


def scorer_key(version: Version | JudgeVersion) -> int:
    """Return a key shared by versions that differ only in thresholds, and so give the same
    scores.
    """
    return keys.number(version.name, version.model, version.prompt_version)


class StoredScoresFirst:
    """A judge that asks its model only about pairs never scored under any threshold."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.version = judge.version

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, base.Judgement]]:
        known = self._stored(pairs)
        yield from known.items()
        if rest := [pair for pair in pairs if pair not in known]:
            yield from self._judge.judge(rest)

    def _stored(self, pairs: Sequence[Pair]) -> dict[Pair, base.Judgement]:
        by_key = {pair_key(pair): pair for pair in pairs}
        rows = Judgement.objects.filter(
            pair_key__in=by_key,
            version__name=self.version.name,
            version__model=self.version.model,
            version__prompt_version=self.version.prompt_version,
        ).select_related("sent", "reply")
        found = {}
        for row in rows.exclude(support=Support.ERROR):
            if row.score is not None and self.version.thresholds:
                support = verdict_under(self.version.thresholds, _as_replied(row), row.score)
                detail = "" if support == Support.YES else row.detail
                found[by_key[row.pair_key]] = base.Judgement(
                    support, text_of(row.reply), text_of(row.sent), detail, row.score
                )
        return found


def _as_replied(row: Judgement) -> Support:
    """Return a chat judge's own word, which an earlier threshold may have overruled."""
    return read_verdict(text_of(row.reply)) or Support(row.support)


def version_key(version: Version) -> str:
    return keys.digest(*astuple(version))


def pair_key(pair: Pair) -> str:
    return keys.digest(*pair)


def cached(version: Version, pairs: Iterable[Pair]) -> dict[Pair, Judgement]:
    """Return what this version has said of these pairs. An error is not worth remembering."""
    by_key = {pair_key(pair): pair for pair in pairs}
    found = Judgement.objects.filter(pair_key__in=by_key, version__key=version_key(version))
    return {by_key[row.pair_key]: row for row in found.exclude(support=Support.ERROR)}


def jobs_of(name: str) -> QuerySet[Job]:
    on_surface = Q(surface__judge=name) | Q(surface__audit_judge=name, kind="answer_audit")
    if name == judges.default_name():
        on_surface |= Q(surface__judge="")
    return Job.objects.filter(on_surface, lane=Job.Lane.JUDGE)


@dataclass
class JudgeStatus:
    name: str
    state: JudgeState | None
    surfaces: list[Surface] = field(default_factory=list)
    backlog: int = 0  # Answers.
    oldest: datetime | None = None

    @property
    def is_absent(self) -> bool:
        return self.name == NO_JUDGE

    @property
    def needs_attention(self) -> bool:
        troubled = self.state is not None and self.state.status != JudgeState.Status.WORKING
        return bool(self.backlog) and (self.is_absent or troubled)

    @property
    def judges_itself_on(self) -> list[Surface]:
        """Return the surfaces whose recent answers came from the judge's own model."""
        model = self.name.partition(":")[2].casefold().rpartition("/")[2]
        return [surface for surface in self.surfaces if model and model in _recent_models(surface)]


def _recent_models(surface: Surface) -> set[str]:
    recent = Answer.objects.filter(surface=surface).order_by("-given_at")[:_RECENT_ANSWERS]
    return {name.casefold().rpartition("/")[2] for name in recent.values_list("model", flat=True)}


def judges_with_backlog(user: User) -> list[JudgeStatus]:
    if not Job.objects.filter(kind="judge").exists():
        return []
    return [status for status in judge_statuses(user) if status.backlog]


def judge_statuses(user: User) -> list[JudgeStatus]:
    """Return the default judge first, then those that surfaces name."""
    states = {state.name: state for state in JudgeState.objects.all()}
    owed = Job.objects.filter(kind="judge", gave_up=False).values("surface")
    backlogs = {
        row["surface"]: row for row in owed.annotate(count=Count("pk"), oldest=Min("created_at"))
    }
    default = judges.default_name()
    statuses = {default: JudgeStatus(default, states.get(default))}
    for surface in Surface.objects.filter(user.scope("pk")):
        name = judge_name(surface)
        status = statuses.setdefault(name, JudgeStatus(name, states.get(name)))
        status.surfaces.append(surface)
        if backlog := backlogs.get(surface.pk):
            status.backlog += backlog["count"]
            status.oldest = min(status.oldest or backlog["oldest"], backlog["oldest"])
    return list(statuses.values())
