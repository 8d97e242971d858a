"""What decisions and verdicts leave behind for measuring the checks."""

import random
from collections.abc import Mapping, Sequence

from citations.reasons import Gate, ReasonCode
from citations.verdicts import USABLE_SUPPORT, Support
from reviewqueue.models import Decision, Entry, Judgement, JudgeVersion, Outcome, Sample
from reviewqueue.models.calibration import JudgedCitation
from reviewqueue.queries.judges import scorer_key
from reviewqueue.queries.standing import Standing


def add_samples(decisions: Sequence[Decision]) -> None:
    """Make calibration samples of decisions.

    An accept says the check was too strict; repairing a judge's failure says it was right.
    """
    telling = {decision.entry_id: decision for decision in decisions if _tells(decision)}
    if not telling:
        return
    evidence = Entry.objects.filter(pk__in=telling, answer__erased_at=None).values_list(
        "pk", "claim__text", "citation__passage", "citation__chunk__content"
    )
    Sample.objects.bulk_create(
        _sample(telling[pk], claim or "", passage or chunk)
        for pk, claim, passage, chunk in evidence
    )


def _tells(decision: Decision) -> bool:
    if decision.repeat_of_id:
        return False
    judge_failed_it = (
        decision.about.gate == Gate.SUPPORT and decision.reason != ReasonCode.JUDGE_ERROR
    )
    return decision.outcome == Outcome.ACCEPT or (
        decision.outcome == Outcome.REPAIR and judge_failed_it
    )


def _sample(decision: Decision, claim: str, passage_id: int | None) -> Sample:
    supported = decision.outcome == Outcome.ACCEPT
    return Sample(
        source=decision.outcome,
        label=Support.YES if supported else Support.NO,
        supported=supported,
        gate=decision.about.gate,
        claim=claim,
        passage_id=passage_id,
        surface_id=decision.surface_id,
        citation_id=decision.entry.citation_id,
        decision=decision,
        labeller_id=decision.reviewer_id,
        bulk=decision.bulk is not None,
        created_at=decision.made_at,
    )


def withdraw_samples(decisions: Sequence[Decision]) -> None:
    Sample.objects.filter(decision__in=decisions).delete()


def note_judged(standing: Standing, said: Mapping[int, Judgement]) -> None:
    """Count these citations, by id, in the traffic.

    Failure records, excerpts and answers judged only for a complaint are no sample of it.
    """
    whole = {c.citation.pk for c in standing if c.citation and not c.excerpt_only}
    usable = {pk: it for pk, it in said.items() if pk in whole and it.support in USABLE_SUPPORT}
    is_picked = standing.answer.complained_of and not standing.answer.sampled
    if standing.answer.is_failure or is_picked or not usable:
        return
    versions = JudgeVersion.objects.in_bulk({found.version_id for found in usable.values()})
    answer_size = sum(cited.can_be_judged and not cited.excerpt_only for cited in standing)
    JudgedCitation.objects.bulk_create(
        (
            JudgedCitation(
                surface_id=standing.answer.surface_id,
                citation_id=pk,
                scorer=scorer_key(versions[found.version_id]),
                support=found.support,
                score=found.score,
                answer_size=max(answer_size, 1),
                lot=random.random(),
            )
            for pk, found in usable.items()
        ),
        ignore_conflicts=True,
    )
