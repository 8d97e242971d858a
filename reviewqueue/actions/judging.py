"""Owing verdicts, and recording them once a judge has answered."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from citations import gates
from citations.verdicts import Support
from judges import base, suspects
from reviewqueue import locks
from reviewqueue.actions import (
    calibration,
    cause_rules,
    contents,
    entries,
    evidence,
    jobs,
    reports,
    webhooks,
)
from reviewqueue.errors import ConflictError
from reviewqueue.models import Answer, Entry, Job, Judgement, JudgeVersion, User, Verdict
from reviewqueue.queries.judges import pair_key
from reviewqueue.queries.rechecks import numbers_lacking
from reviewqueue.queries.standing import Check, Standing, standing_of, standings_of
from reviewqueue.roles import Right

# Job priorities: a caller or a reviewer who waits comes first, and hints come last.
URGENT, USUAL, AGAIN, HINTS = 0, 1, 2, 3

Found = Mapping[tuple[int, str], Judgement]  # By citation id and check.


def owe(standings: Iterable[Standing]) -> None:
    jobs.enqueue_all(
        job("judge", standing.answer, URGENT if standing.answer.enforced else USUAL)
        for standing in standings
        if any(cited.support == Support.PENDING for cited in standing)
    )


def job(kind: str, answer: Answer, priority: int, **arguments: object) -> Job:
    return Job(
        kind=kind,
        lane=Job.Lane.JUDGE,
        priority=priority,
        surface_id=answer.surface_id,
        arguments={"answer_id": answer.pk, **arguments},
    )


@transaction.atomic
def judge_again(entry: Entry, reviewer: User) -> None:
    reviewer.require(Right.DECIDE)
    cited = standing_of(entry.answer_id).cited_of(entry)
    if not entry.is_open or not cited or not cited.can_be_judged:
        raise ConflictError(f"Entry {entry} is closed, or has no passage to judge.")
    jobs.enqueue_all([job("judge", entry.answer, URGENT, again=[entry.citation_id])])


def let_support_run(accepted: Sequence[Entry]) -> None:
    """Follow accepted provenance failures with the checks that they had stopped."""
    if not accepted:
        return
    standings = standings_of({entry.answer_id for entry in accepted})
    citation_ids = {entry.citation_id for entry in accepted}
    for standing in standings:
        if not standing.answer.is_failure:  # A failure row lacks its claim's other passages.
            _check_numbers(standing, citation_ids)
    after_verdicts(standings)
    owe(standings)


def _check_numbers(standing: Standing, citation_ids: set[int | None]) -> None:
    for cited in standing:
        if not cited.citation or cited.citation.pk not in citation_ids:
            continue
        if not cited.can_be_judged or cited.missing_numbers:
            continue
        if missing := numbers_lacking(cited.claim.text, standing, standing.claim_of(cited).cited):
            verdict = evidence.numbers_verdict(standing.answer, cited.citation, missing)
            verdict.save()
            cited.verdicts.append(verdict)


@transaction.atomic
def keep_judgements(
    version: JudgeVersion, answer: Answer | None, said: Mapping[base.Pair, base.Judgement]
) -> dict[base.Pair, Judgement]:
    """Keeps nothing if the answer was erased while the judge read it."""
    if answer:
        locks.lock_requests([answer.request_key])
        if not Answer.objects.filter(pk=answer.pk, erased_at=None).exists():
            return {}
    surface = answer.surface_id if answer else None
    stored = contents.store(
        (surface, text) for judgement in said.values() for text in (judgement.sent, judgement.reply)
    )
    rows = {
        pair: Judgement(
            version=version,
            answer=answer,
            pair_key=pair_key(pair),
            support=judgement.support,
            detail=judgement.detail,
            score=judgement.score,
            sent_id=stored[surface, judgement.sent],
            reply_id=stored[surface, judgement.reply],
            seconds=judgement.seconds,
            input_tokens=judgement.input_tokens,
            output_tokens=judgement.output_tokens,
        )
        for pair, judgement in said.items()
    }
    Judgement.objects.bulk_create(rows.values())
    return rows


@transaction.atomic
def add_verdicts(seen: Standing, judge: str, found: Found) -> None:
    """Store a judge's verdicts. `seen` is the answer as it stood when the judge was asked."""
    locks.lock_requests([seen.answer.request_key])
    before = {verdict.pk for verdict in seen.verdicts}
    standing = standing_of(seen.answer.pk)
    if standing.answer.erased_at:
        return
    by_citation = {cited.citation.pk: cited for cited in standing if cited.citation}
    verdicts = []
    for (citation_id, gate), judgement in found.items():
        cited = by_citation[citation_id]
        latest = cited.latest(gate)
        if latest and (latest.pk not in before or latest.judgement_id == judgement.pk):
            continue  # The job ran twice.
        verdict = Verdict(
            answer=standing.answer,
            citation=cited.citation,
            gate=gate,
            result=judgement.support,
            detail=judgement.detail,
            judge=judge,
            judgement=judgement,
            reply_id=judgement.reply_id,
            score=judgement.score,
        )
        if gate == Check.SUPPORT and gates.is_inconclusive(verdict.result, cited.excerpt_only):
            verdict.result, verdict.detail = Support.SKIPPED, gates.INCOMPLETE
        verdicts.append(verdict)
        cited.verdicts.append(verdict)
    standing.verdicts += Verdict.objects.bulk_create(verdicts)
    alone = {pk: judgement for (pk, gate), judgement in found.items() if gate == Check.SUPPORT}
    calibration.note_judged(standing, alone)
    after_verdicts([standing])
    if verdicts and not standing.answer.is_failure and any(map(needs_suspect, standing.entries)):
        jobs.enqueue_all([job("suspect", standing.answer, HINTS)])


def after_verdicts(standings: Sequence[Standing]) -> None:
    """Do all that follows from new verdicts. The caller has the lock on each request."""
    entries.reconcile(standings)
    reports.recount(standings)
    webhooks.announce_claims(standings)


def needs_suspect(entry: Entry) -> bool:
    return entry.is_open and entry.reason in suspects.NEEDS_PROBES and not entry.suspect


@transaction.atomic
def add_suspect(entry: Entry, suspicion: suspects.Suspicion, none_supports: bool) -> None:
    """Store an entry's suspect.

    `none_supports` says that every retrieved chunk was judged, and none is enough.
    """
    locks.lock_requests([entry.request_key])
    unchanged = Entry.objects.filter(
        pk=entry.pk, reason=entry.reason, suspect="", answer__erased_at=None
    )
    if not unchanged.update(suspect=suspicion.suspect, suspect_detail=suspicion.detail):
        return
    cause_rules.apply([Entry.objects.get(pk=entry.pk)])
    if none_supports:
        Verdict.objects.create(
            answer_id=entry.answer_id,
            citation_id=entry.citation_id,
            gate=Check.OTHER_CHUNKS,
            result=Support.NO,
        )
