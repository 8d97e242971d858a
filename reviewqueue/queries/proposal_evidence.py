"""The failures and traffic in which causes are looked for: a bounded part of what is stored."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Case, Count, Exists, Min, OuterRef, Q, Value, When
from django.db.models.functions import Coalesce, NullIf

from citations.reasons import Gate, ReasonCode
from citations.records import Kind
from judges.statistics.contrasts import LEAST_ANSWERS, PLACES, Row
from judges.statistics.proposals import SETUP, Evidence
from reviewqueue.models import Answer, Claim, Entry, Surface, User, Verdict
from reviewqueue.models.causes import Conditions, gate_of
from reviewqueue.models.fields import ExactText

SAMPLE = 3_000  # This many of the latest records, and as many drawn from all of them.
_MOST_PLACES = 200
_INVENTED = (
    ReasonCode.FABRICATED_SOURCE,
    ReasonCode.PROVENANCE_FAILED,
    ReasonCode.MALFORMED_CITATION,
)
_RARE = "\x1f"  # Stands for every source or chunk with too few failures to matter.


def gather(user: User) -> tuple[Evidence, bool]:
    """Return the evidence for proposals, and whether it is only a sample."""
    queueing = Surface.objects.filter(user.scope("pk")).exclude(mode=Surface.Mode.SHADOW)
    surfaces = dict(queueing.values_list("pk", "name"))
    sample = _sample(list(surfaces))
    records = Q(answer__surface__in=surfaces) if sample is None else Q(answer__in=sample)
    first_seen: dict[str, datetime] = {}
    failures = _failures(surfaces, records, first_seen)
    is_logged = any(row.logged for row in failures)
    evidence = Evidence(
        failures,
        _traffic(surfaces, records, failures, first_seen) if is_logged else [],
        versions=sorted(first_seen, key=first_seen.__getitem__),
        needs_judge=lambda kind: _gate(kind) == Gate.SUPPORT,
        is_policy=lambda kind: _gate(kind) in (Gate.COVERAGE, Gate.AUDIT),
    )
    return evidence, sample is not None


def _sample(surface_ids: list[int]) -> list[int] | None:
    """Choose the records to search.

    The latest records show a new fault early, and the older ones what is usual.
    """
    if Answer.objects.filter(surface__in=surface_ids).count() <= 2 * SAMPLE:
        return None
    # Said this way round, SQLite walks the index of the order and stops early.
    others = Surface.objects.exclude(pk__in=surface_ids)
    ids = Answer.objects.exclude(surface__in=others).values_list("pk", flat=True)
    # The key is a hash, so the lowest are whole requests drawn at random.
    return list({*ids.order_by("-pk")[:SAMPLE], *ids.order_by("request_key")[:SAMPLE]})


def _gate(kind: Conditions) -> Gate:
    return gate_of(kind.get("reason", ""), kind.get("suspect", ""))


def _failures(surfaces: dict[int, str], records: Q, first_seen: dict[str, datetime]) -> list[Row]:
    """Load the failures to search.

    Accepted entries are searched too, or the order of review would look like a pattern.
    """
    entries = Entry.objects.filter(records)
    names = ("state", "reason", "suspect", *SETUP, *PLACES)
    rows = []
    for surface, request, kind, given_at, *values in entries.exclude(
        state=Entry.State.SUPERSEDED
    ).values_list("surface", "request_key", "answer__kind", "given_at", *names):
        fields = dict(zip(names, values, strict=True), surface=surfaces[surface])
        if fields["reason"] in _INVENTED:
            fields |= dict.fromkeys(PLACES, "")
        _note(first_seen, fields["assembly_version"], given_at)
        rows.append(Row(fields, logged=kind != Kind.FAILURE, answer=request))
    return rows


def _traffic(
    surfaces: dict[int, str], records: Q, failures: Sequence[Row], first_seen: dict[str, datetime]
) -> list[Row]:
    """Count logged citations and uncited claims by the fields that a proposal may name."""
    text: ExactText[str, str] = ExactText()
    claims = Claim.objects.filter(records)
    claims = claims.exclude(answer__kind=Kind.FAILURE).alias(
        source=Coalesce("citations__chunk__source_id", Value(""), output_field=text),
        chunk=Coalesce(
            NullIf("citations__chunk__chunk_id", Value(""), output_field=text),
            "citations__cited_id",
            Value(""),
            output_field=text,
        ),
    )
    verdicts = Verdict.objects.filter(citation=OuterRef("citations"), gate=Verdict.Check.SUPPORT)
    groups = claims.values_list(
        "answer__surface",
        Exists(verdicts),
        *(f"answer__{name}" for name in SETUP),
        _if_frequent("source", _frequent(failures, "source_id")),
        _if_frequent("chunk", _frequent(failures, "chunk_id")),
    ).annotate(since=Min("answer__given_at"), size=Count("*"))
    rows = []
    for surface, judged, *values, since, size in groups:
        fields = dict(zip((*SETUP, *PLACES), values, strict=True), surface=surfaces[surface])
        _note(first_seen, fields["assembly_version"], since)
        rows.append(Row(fields, logged=True, size=size, judged=judged))
    return rows


def _frequent(failures: Sequence[Row], field: str) -> list[str]:
    answers = defaultdict(set)
    for row in failures:
        answers[row.fields[field]].add(row.answer)
    largest = sorted(answers, key=lambda value: -len(answers[value]))[:_MOST_PLACES]
    return [value for value in largest if len(answers[value]) >= LEAST_ANSWERS]


def _if_frequent(name: str, values: list[str]) -> Any:
    kept = When(Q((f"{name}__in", ["", *values])), then=name)
    return Case(kept, default=Value(_RARE), output_field=ExactText())


def _note(first_seen: dict[str, datetime], version: str, moment: datetime) -> None:
    first_seen[version] = min(moment, first_seen.get(version, moment))
