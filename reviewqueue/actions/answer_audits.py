"""Owing an answer's audit, and recording what it found. It adds to the gates, and never clears."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from citations.reasons import ReasonCode
from judges.audit import PROMPT_VERSION, Audit, Brief, CitationFinding, Report, UncitedFinding
from reviewqueue import locks
from reviewqueue.actions import contents, entries, jobs, judging
from reviewqueue.errors import ConflictError
from reviewqueue.models import Answer, Entry, Job, User, Verdict
from reviewqueue.models.answer_audits import AnswerAudit
from reviewqueue.queries import answer_audits
from reviewqueue.queries.standing import Check, Cited, Standing, standing_of
from reviewqueue.roles import Right

KIND = "answer_audit"
FLAG, BROKEN = ReasonCode.AUDIT_FLAG, ReasonCode.JUDGE_ERROR

State = AnswerAudit.State


def owe(standings: Sequence[Standing]) -> None:
    """Queue the answer audits of answers that have just arrived."""
    if answers := [s.answer for s in standings if answer_audits.applies_to(s)]:
        AnswerAudit.objects.bulk_create(
            AnswerAudit(answer=answer, surface_id=answer.surface_id) for answer in answers
        )
        jobs.enqueue_all(_job(answer, is_awaited=answer.enforced) for answer in answers)


def _job(answer: Answer, is_awaited: bool) -> Job:
    return judging.job(KIND, answer, judging.URGENT if is_awaited else judging.AGAIN)


@transaction.atomic
def audit_again(entry: Entry, user: User) -> None:
    """Repeat a broken answer audit. Its entry stays open until a good reply supersedes it."""
    user.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    standing = standing_of(entry.answer_id)
    if entry not in _open_on_answer(standing, BROKEN):
        raise ConflictError(f"Entry {entry} is closed, or is not about a failed answer audit.")
    if not answer_audits.applies_to(standing):
        raise ConflictError("The surface's answer audit is off, or this answer has been erased.")
    broken = AnswerAudit.objects.filter(pk=entry.answer_id).exclude(state=State.OWED)
    if broken.update(state=State.OWED, changed_at=timezone.now()):
        jobs.enqueue_all([_job(standing.answer, is_awaited=True)])


@transaction.atomic
def withdraw(answer: Answer) -> None:
    """Drop a waiting answer audit, because it was turned off or its answer was erased."""
    locks.lock_requests([answer.request_key])
    if AnswerAudit.objects.filter(pk=answer.pk, state=State.OWED).delete()[0]:
        judging.after_verdicts([standing_of(answer.pk)])


@transaction.atomic
def record(answer: Answer, judge: str, brief: Brief, audit: Audit) -> None:
    locks.lock_requests([answer.request_key])
    standing = standing_of(answer.pk)
    if not answer_audits.is_owed(standing):  # The job ran twice, or was overtaken.
        withdraw(answer)
        return
    whole = Verdict(
        answer=standing.answer,
        gate=Check.AUDIT,
        judge=judge,
        reply_id=contents.store_one(answer.surface_id, audit.raw),
        facts={"prompt_version": PROMPT_VERSION, "tokens": audit.tokens},
    )
    if audit.report:
        state = _add_findings(standing, whole, brief, audit.report)
    else:
        state = _add_failure(standing, whole, audit.problem)
    whole.save()
    standing.verdicts.append(whole)
    AnswerAudit.objects.filter(pk=answer.pk).update(state=state, changed_at=timezone.now())
    judging.after_verdicts([standing])


def _add_failure(standing: Standing, whole: Verdict, problem: str) -> State:
    whole.result, whole.reason, whole.detail = answer_audits.ERROR, BROKEN, problem
    if entries.is_queueing(standing) and not _open_on_answer(standing, BROKEN):
        entries.add([entries.draft(standing, None, BROKEN)])
    return State.BROKEN


def _add_findings(standing: Standing, whole: Verdict, brief: Brief, report: Report) -> State:
    threshold = standing.answer.surface.audit_threshold
    flagged: dict[Cited | None, bool] = {}  # Whether it is a fault that no gate looks for.
    verdicts = []
    for finding in report.citations:
        claim, index = brief.citation_ids[finding.citation]
        cited = standing.claims[claim].cited[index]
        verdicts.append(_verdict(cited, finding, whole.judge, threshold))
        cited.verdicts.append(verdicts[-1])
        if _is_flag(cited, finding, threshold):
            flagged[cited] = finding.poisoned
    uncited = []
    for statement in report.uncited_claims:
        claim_alone = _uncited_claim(standing, brief, statement)
        uncited.append(_uncited_facts(statement, claim_alone))
        if statement.is_flag(threshold):
            flagged[claim_alone] = True
    whole.result, whole.detail = "fail" if flagged else "pass", report.summary
    whole.facts |= {"risk": report.risk, "threshold": threshold, "uncited": uncited}
    standing.verdicts += Verdict.objects.bulk_create(verdicts)
    entries.supersede(_open_on_answer(standing, BROKEN))
    if entries.is_queueing(standing):
        missed = [cited for cited, is_new in flagged.items() if _was_missed(cited, is_new)]
        entries.add([entries.draft(standing, cited, FLAG) for cited in missed])
    return State.FLAGGED if flagged else State.CLEAN


def _is_flag(cited: Cited, finding: CitationFinding, threshold: float) -> bool:
    """Say whether a finding opens an entry. What a cut excerpt lacks proves nothing."""
    only_lacks = set(finding.faults) <= {"unsupported", "partly_supported"}
    return finding.is_flag(threshold) and not (cited.excerpt_only and only_lacks)


def _verdict(cited: Cited, finding: CitationFinding, judge: str, threshold: float) -> Verdict:
    return Verdict(
        answer=cited.answer,
        citation=cited.citation,
        gate=Check.AUDIT,
        result="fail" if finding.faults else "pass",
        reason=FLAG if _is_flag(cited, finding, threshold) else "",
        detail=finding.reason,
        facts={"faults": finding.faults, **finding.model_dump(exclude={"citation", "reason"})},
        judge=judge,
    )


def _uncited_claim(standing: Standing, brief: Brief, finding: UncitedFinding) -> Cited | None:
    """Find the uncited claim of a finding, or None if it is no claim of ours or part of a cited
    one.
    """
    if not finding.claim:
        return None
    first = standing.claims[brief.claim_ids[finding.claim]].cited[0]
    return None if first.citation else first


def _uncited_facts(finding: UncitedFinding, cited: Cited | None) -> dict[str, Any]:
    facts = finding.model_dump(exclude={"text"} if cited else None)
    return facts | {"claim": cited.claim.index if cited else None}


def _was_missed(cited: Cited | None, is_new: bool) -> bool:
    if cited is None:
        return True
    # A failure that the surface chose not to queue is not queued for being found twice.
    return not (cited.open_entry or cited.is_decided) and (is_new or not cited.reason)


def _open_on_answer(standing: Standing, reason: str) -> list[Entry]:
    return [
        entry
        for entry in standing.entries
        if entry.is_undecided and entry.claim_id is None and entry.reason == reason
    ]
