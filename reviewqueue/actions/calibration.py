"""Samples, by which the checks are measured."""

from collections.abc import Sequence

from citations.reasons import Gate
from reviewqueue.models import Decision, Entry, Outcome, Sample


def add_samples(decisions: Sequence[Decision]) -> None:
    """An accept says the check was too strict; repairing a judge's failure says it was right."""
    telling = {decision.entry_id: decision for decision in decisions if _tells(decision)}
    evidence = Entry.objects.filter(pk__in=telling).values_list(
        "pk", "claim__text", "citation__passage", "citation__chunk__content"
    )
    Sample.objects.bulk_create(
        Sample(
            source=telling[pk].outcome,
            supported=telling[pk].outcome == Outcome.ACCEPT,
            gate=telling[pk].about.gate,
            claim=claim or "",
            passage_id=passage or chunk,
            surface_id=telling[pk].surface_id,
            citation_id=telling[pk].entry.citation_id,
            decision=telling[pk],
            labeller_id=telling[pk].reviewer_id,
            bulk=telling[pk].bulk is not None,
            created_at=telling[pk].made_at,
        )
        for pk, claim, passage, chunk in evidence
    )


def _tells(decision: Decision) -> bool:
    judge_failed_it = decision.about.gate == Gate.SUPPORT and decision.reason != "judge_error"
    return decision.outcome == Outcome.ACCEPT or (
        decision.outcome == Outcome.REPAIR and judge_failed_it
    )


def withdraw_samples(decisions: Sequence[Decision]) -> None:
    Sample.objects.filter(decision__in=decisions).delete()
