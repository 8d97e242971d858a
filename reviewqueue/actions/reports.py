"""Keeping each logged answer's tally in step with its verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.db import transaction

from citations.reasons import Gate
from citations.verdicts import USABLE_SUPPORT, Provenance, Support
from reviewqueue import locks
from reviewqueue.actions.inserting import unsaved
from reviewqueue.models import Answer, Decision, Entry, Judgement, Outcome, Verdict
from reviewqueue.models.reports import AnswerTally
from reviewqueue.queries.paging import pages
from reviewqueue.queries.reports.breakdowns import rank_band, write_ranks
from reviewqueue.queries.standing import Check, Cited, Standing, standings_of

_REWRITTEN = [field.name for field in AnswerTally._meta.fields if not field.primary_key]

FirstVerdicts = dict[Cited, Verdict]


def recount(standings: Sequence[Standing]) -> None:
    """Write the tallies of answers that have arrived or gained verdicts.

    Failure records have none.
    """
    logged = {s: _first_verdicts(s) for s in standings if not s.answer.is_failure}
    if not logged:
        return
    asked = {v.judgement_id for first in logged.values() for v in first.values() if v.judgement_id}
    versions = dict(Judgement.objects.filter(pk__in=asked).values_list("pk", "version"))
    AnswerTally.objects.bulk_create(
        [_tally(s, first, versions) for s, first in logged.items()],
        update_conflicts=True,
        unique_fields=["answer"],
        update_fields=_REWRITTEN,
    )


def withdraw(undone: Sequence[Decision]) -> None:
    """Count answers again after an undo.

    Undoing the accept of a provenance failure takes back the support check that it let run.
    """
    overruled = [
        decision.entry_id
        for decision in undone
        if decision.outcome == Outcome.ACCEPT and decision.about.gate == Gate.PROVENANCE
    ]
    recount(standings_of(Entry.objects.filter(pk__in=overruled).values_list("answer", flat=True)))


def rebuild() -> Iterator[int]:
    """Write every tally anew, beside live traffic. Yields the size of each step."""
    for page in pages(Answer.objects.filter(kind="answer").only("request_key"), 250):
        with transaction.atomic():
            locks.lock_requests(answer.request_key for answer in page)
            recount(standings_of(answer.pk for answer in page))
        yield len(page)


def _first_verdicts(standing: Standing) -> FirstVerdicts:
    """Find each citation's first verdict, where it counts in the rates.

    Outside the sample only failures get judged, on request, and would bias the rate.

    So would cut excerpts, which can pass and cannot fail.
    """
    first: FirstVerdicts = {}
    for cited in standing if standing.answer.sampled else ():
        for verdict in () if cited.is_stopped or cited.excerpt_only else cited.verdicts:
            if verdict.gate == Check.SUPPORT and verdict.result in USABLE_SUPPORT:
                first.setdefault(cited, verdict)
    return first


def _tally(standing: Standing, first: FirstVerdicts, versions: dict[int, int]) -> AnswerTally:
    """Count one answer. `versions` has the judge version of each judgement."""
    judges = [versions[v.judgement_id] for v in first.values() if v.judgement_id]
    answer = standing.answer
    passed = {c for c, v in first.items() if v.result == Support.YES and not c.missing_numbers}
    citations = [cited for cited in standing if cited.citation]
    provenance = Counter(cited.provenance for cited in citations)
    verified = {cited for cited in first if cited.provenance == Provenance.PASS}
    waiting = Counter(cited.support for cited in citations if cited not in first)
    judged_claims = {cited.claim.pk for cited in first}
    confirmed = {
        cited for cited in citations if cited.excerpt_only and cited.support == Support.YES
    }
    return unsaved(
        AnswerTally,
        answer_id=answer.pk,
        surface_id=answer.surface_id,
        given_at=answer.given_at,
        weight=1 / answer.judging_probability if answer.sampled else 1.0,
        judge_version_id=min(judges, default=None),
        last_judge_version_id=max(judges, default=None),
        check_seconds=_check_seconds(answer, citations),
        checked=provenance[Provenance.PASS] + provenance[Provenance.FAIL],
        verified=provenance[Provenance.PASS],
        judged=len(first),
        supported=len(passed),
        verified_judged=len(verified),
        verified_supported=len(verified & passed),
        unverified=provenance[Provenance.UNVERIFIED],
        pending=waiting[Support.PENDING],
        errors=waiting[Support.ERROR],
        claims=len(standing.claims),
        cited_claims=len({cited.claim.pk for cited in citations}),
        judged_claims=len(judged_claims),
        unsupported_claims=len(judged_claims - {cited.claim.pk for cited in passed | confirmed}),
        model=answer.model,
        assembly_version=answer.assembly_version,
        chunking_strategy=answer.chunking_strategy,
        producing_agent=answer.producing_agent,
        ranks=_ranks(standing, first, passed),
    )


def _check_seconds(answer: Answer, citations: Sequence[Cited]) -> float | None:
    """Measure the time from arrival until the judge had replied once on every citation owed
    then.
    """
    owed = [cited for cited in citations if cited.provenance != Provenance.FAIL]
    if not answer.sampled or any(cited.support == Support.PENDING for cited in owed):
        return None
    replies = (next((v for v in c.verdicts if v.gate == Check.SUPPORT), None) for c in owed)
    last = max((verdict.created_at for verdict in replies if verdict), default=None)
    return max(0.0, (last - answer.received_at).total_seconds()) if last else None


def _ranks(standing: Standing, first: FirstVerdicts, passed: set[Cited]) -> str:
    start = 0 if any(chunk.rank == 0 for chunk in standing.chunks) else 1  # As the sender counts.
    counts: dict[str, tuple[int, int]] = {}
    for cited in first:
        rank = None
        if chunk := cited.citation and cited.citation.chunk:
            rank = chunk.index + 1 if chunk.rank is None else chunk.rank + 1 - start
        hits, n = counts.get(band := rank_band(rank), (0, 0))
        counts[band] = hits + (cited in passed), n + 1
    return write_ranks(counts)
