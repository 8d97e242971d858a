"""Samples, and what they say apart from the judge's error rates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field, ValidationError

from citations.reasons import Gate, ReasonCode, describe
from judges import support
from judges.base import Pair
from judges.statistics import clustered
from judges.statistics.comparison import kappa
from judges.statistics.intervals import Rate, wilson
from reviewqueue.errors import RefusedError
from reviewqueue.models import Decision, Outcome, Sample, Surface, User
from reviewqueue.models.calibration import Draw, JudgedCitation, PairSet
from reviewqueue.models.evidence import text_of
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.exports import Row, moment
from reviewqueue.queries.filters import Id
from reviewqueue.queries.paging import pages

SAMPLE_COLUMNS = (
    *("id", "claim", "passage", "label", "supported", "source", "gate", "surface", "labeller"),
    *("bulk", "created_at", "drawn_as", "draw_probability", "second_opinion", "set"),
)
_CHECKS = {
    Gate.PROVENANCE: "Provenance",
    Gate.NUMBERS: "Numbers",
    Gate.SUPPORT: "Judge",
    Gate.COVERAGE: "Uncited claims",
    Gate.AUDIT: "Audit flags",
    Gate.OTHER: "Other",
}


class SampleFilter(BaseModel):
    surface: str = ""
    source: Literal["", "accept", "repair", "audit", "import"] = ""
    label: Literal["", "yes", "partial", "no"] = ""
    gate: Gate | None = Field(default=None, description="The check that a sample speaks about")
    set: Id | None = Field(default=None, description="The id of a set of imported pairs")

    @classmethod
    def read(cls, query: Mapping[str, Any]) -> "SampleFilter":
        try:
            return cls(**{name: query[name] for name in cls.model_fields if query.get(name)})
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"The filter {fault['loc'][0]} cannot be used: {fault['msg']}."
            raise RefusedError(message) from None

    def samples(self, user: User) -> QuerySet[Sample]:
        wanted = {
            "surface__in": self.surface and surfaces_of(user, self.surface),
            "source": self.source,
            "label": self.label,
            "gate": self.gate,
            "pair_set": self.set,
        }
        chosen = {key: value for key, value in wanted.items() if value not in ("", None)}
        return samples_for(user).filter(**chosen)


def samples_for(user: User) -> QuerySet[Sample]:
    related = ("surface", "labeller", "citation__claim", "draw", "pair_set", "decision")
    return Sample.objects.filter(user.scope(), user.unblinded("decision__entry__")).select_related(
        *related
    )


def sample_for(user: User, pk: int) -> Sample:
    return get_object_or_404(samples_for(user).select_related("passage"), pk=pk)


def sets_for(user: User) -> QuerySet[PairSet]:
    return PairSet.objects.filter(user.scope()).select_related("surface").order_by("-pk")


def surface_named(user: User, name: str) -> Surface | None:
    """Find the surface, or with no name the first that has been judged. None if there is none."""
    surfaces = surfaces_of(user, name)
    if not name:
        judged = Exists(JudgedCitation.objects.filter(surface=OuterRef("pk")))
        return surfaces.order_by(judged.desc(), "name").first()
    if surface := surfaces.first():
        return surface
    raise Http404


def pair_of(sample: Sample) -> Pair:
    """Return the sample's claim and passage as a judge is shown them."""
    cited = sample.citation
    quote, heading = (cited.quote, cited.heading) if cited else (None, "")
    return support.alone(
        sample.claim_text, support.Passage(text_of(sample.passage), quote).under(heading)
    )


def sample_rows(user: User) -> Iterator[Row]:
    for page in pages(samples_for(user).select_related("passage")):
        yield from map(sample_row, page)


def sample_row(sample: Sample) -> Row:
    return {**listed_sample(sample), "passage": pair_of(sample).passage or None}


def listed_sample(sample: Sample) -> Row:
    draw = sample.draw
    return {
        "id": sample.pk,
        "claim": sample.claim_text,
        "label": sample.label,
        "supported": sample.supported,
        "source": sample.source,
        "gate": sample.gate,
        "surface": sample.surface and sample.surface.name,
        "labeller": sample.labeller and sample.labeller.username,
        "bulk": sample.bulk,
        "created_at": moment(sample.created_at),
        "drawn_as": draw and draw.verdict,
        "draw_probability": draw and draw.probability,
        "second_opinion": bool(draw and draw.second),
        "set": sample.pair_set and sample.pair_set.name,
    }


class Overturned(NamedTuple):
    check: str
    accepted: int
    rate: Rate


def overturn_rates(surface: Surface) -> list[Overturned]:
    """Give each check's share of accepts among single decisions, leaving out judge errors."""
    decided = Decision.objects.filter(surface=surface).single().standing()
    by_answer = decided.exclude(reason=ReasonCode.JUDGE_ERROR).values_list(
        "reason", "entry__request_key"
    )
    counts: dict[Gate, dict[int, tuple[int, int]]] = defaultdict(dict)
    for reason, answer, accepted, entries in by_answer.annotate(
        accepted=Count("pk", filter=Q(outcome=Outcome.ACCEPT)),
        entries=Count("entry", distinct=True),
    ):
        of_gate = counts[describe(reason).gate]
        hits, n = of_gate.get(answer, (0, 0))
        of_gate[answer] = hits + accepted, n + entries
    found = []
    for gate, check in _CHECKS.items():
        sums = clustered.add_up(clustered.Sums.of(*it) for it in counts[gate].values())
        if rate := clustered.clustered(sums):
            found.append(Overturned(check, round(sums.hits), rate))
    return found


class Agreement(NamedTuple):
    """Between two people, on whether a citation is supported."""

    rate: Rate | None
    kappa: float | None
    waiting: int  # For a second person.


def agreement(surface: Surface) -> Agreement:
    seconds = Draw.objects.filter(surface=surface, second=True)
    both = Draw.objects.filter(citation__in=seconds.values("citation"))
    opinions: dict[int, list[bool]] = defaultdict(list)
    waiting = 0
    for citation, supported, done_at in both.order_by("second").values_list(
        "citation", "sample__supported", "done_at"
    ):
        waiting += done_at is None
        if supported is not None:
            opinions[citation].append(supported)
    pairs = [(said[0], said[1]) for said in opinions.values() if len(said) == 2]
    return Agreement(wilson(sum(a == b for a, b in pairs), len(pairs)), kappa(pairs), waiting)
