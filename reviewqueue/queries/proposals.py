"""Causes that the queue proposes: open entries whose shared fields stand out from the traffic."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.cache import cache
from django.db.models import Case, Count, Exists, Max, Min, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce, NullIf

from citations.reasons import Gate
from citations.records import Kind
from judges.statistics.contrasts import LEAST_ANSWERS, PLACES, Contrast, Row
from judges.statistics.proposals import SETUP, Evidence, Finding, explain
from reviewqueue import keys
from reviewqueue.choices import NewCause
from reviewqueue.models import Answer, Cause, Claim, Entry, Surface, User, Verdict
from reviewqueue.models.causes import Conditions, Rule, gate_of
from reviewqueue.models.fields import ExactText
from reviewqueue.queries.causes import named
from reviewqueue.queries.filters import EntryFilter

LATEST_RECORDS = 20_000  # The comparison reads only these, so its cost has a bound.
_MOST_PLACES = 200
_WORTH_KEEPING, _KEEP_SECONDS = 500, 120  # A comparison of this many failures is reused.
_INVENTED = ("fabricated_source", "provenance_failed", "malformed_citation")
_RARE = "\x1f"  # Stands for every source or chunk with too few failures to matter.


@dataclass
class Proposal:
    conditions: dict[str, str]
    contrast: Contrast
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


def proposals(user: User) -> list[Proposal]:
    """Largest first. No entry is in two of them."""
    findings = _findings(user)
    fixed = Rule.objects.filter(cause__state=Cause.State.FIXED).select_related("surface")
    rules = list(fixed) if findings else []
    left, found = Entry.objects.filter(user.scope(), state=Entry.State.OPEN), []
    for finding in findings:
        conditions = finding.conditions
        # A fixed cause's broad rule must not hide a new fault, so only as narrow a one counts.
        known = [rule.cause_id for rule in rules if rule.conditions.items() >= conditions.items()]
        unexplained = Q(cause=None) | Q(cause__state=Cause.State.FIXED) & ~Q(cause__in=known)
        entries = left.filter(_having(conditions), unexplained)
        totals = entries.aggregate(count=Count("*"), newest_id=Max("pk"), since=Min("given_at"))
        if totals["count"] >= LEAST_ANSWERS:
            found.append(Proposal(conditions, finding.contrast, entries, **totals))
        left = left.exclude(_having(conditions))
    return sorted(found, key=lambda proposal: -proposal.count)


def _having(conditions: Conditions) -> Q:
    return Q(*(("surface__name" if n == "surface" else n, v) for n, v in conditions.items()))


def _findings(user: User) -> list[Finding]:
    newest = Entry.objects.filter(user.scope()).order_by("-pk").values_list("pk", "opened_at")
    if not (last := newest.first()):
        return []
    scope = user.surface_ids and sorted(user.surface_ids)
    key = f"proposals-{keys.digest(str(scope), str(last))}"
    kept: list[Finding] | None = cache.get(key)
    if kept is not None:
        return kept
    evidence = _evidence(user)
    findings = explain(evidence)
    if len(evidence.failures) >= _WORTH_KEEPING:
        cache.set(key, findings, _KEEP_SECONDS)
    return findings


def _evidence(user: User) -> Evidence:
    queueing = Surface.objects.filter(user.scope("pk")).exclude(mode=Surface.Mode.SHADOW)
    surfaces = dict(queueing.values_list("pk", "name"))
    ids = Answer.objects.filter(user.scope()).order_by("-pk").values_list("pk", flat=True)
    first = next(iter(ids[LATEST_RECORDS - 1 : LATEST_RECORDS]), 0)
    first_seen: dict[str, datetime] = {}
    failures = _failures(surfaces, first, first_seen)
    is_logged = any(row.logged for row in failures)
    return Evidence(
        failures,
        _traffic(surfaces, first, failures, first_seen) if is_logged else [],
        versions=sorted(first_seen, key=first_seen.__getitem__),
        needs_judge=lambda kind: _gate(kind) == Gate.SUPPORT,
        is_policy=lambda kind: _gate(kind) in (Gate.COVERAGE, Gate.AUDIT),
    )


def _gate(kind: Conditions) -> Gate:
    return gate_of(kind.get("reason", ""), kind.get("suspect", ""))


def _failures(surfaces: dict[int, str], first: int, first_seen: dict[str, datetime]) -> list[Row]:
    """Decided entries count too, or the order of review would look like a pattern."""
    entries = Entry.objects.filter(answer__gte=first, surface__in=surfaces)
    names = ("reason", "suspect", *SETUP, *PLACES)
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
    surfaces: dict[int, str], first: int, failures: Sequence[Row], first_seen: dict[str, datetime]
) -> list[Row]:
    """Logged citations and uncited claims, counted by the fields that a proposal may name."""
    text: ExactText[str, str] = ExactText()
    claims = Claim.objects.filter(answer__gte=first, answer__surface__in=surfaces)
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
