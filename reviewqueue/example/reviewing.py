"""The invented reviewers, who know what is true of each claim and act on it."""

import re
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from django.db.models import QuerySet

from citations.reasons import Gate
from citations.verdicts import Support
from reviewqueue.actions import blind_audits, decisions
from reviewqueue.choices import Choice
from reviewqueue.example.clock import Clock
from reviewqueue.example.content import Sentence
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Cause, Decision, Entry, Job, Outcome, Repair, Surface, User
from reviewqueue.queries.rechecks import recheck

LEFT_TO_THE_VISITOR = 5  # The mistakes of this many last days stay open.
_DAYS_WAITED = (0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 6, 11)
_CAUSE_OF_REASON = {"stale_version": "stale", "fabricated_source": "worked-example"}
_ACCEPTED_BECAUSE = {
    "wrong_locator": "The printed handbook counts its cover, so this is the page that staff see.",
    "unverifiable": "The log was cut short, but the quote is in the handbook.",
}


class Truth(NamedTuple):
    day: int
    sentence: Sentence


def run_jobs() -> None:
    """Do all that is due, here and now."""
    while lanes := set(Job.objects.filter(error="").values_list("lane", flat=True)):
        if not any(run_next(lane) for lane in sorted(lanes)):
            break
    if failed := Job.objects.exclude(error="").first():
        raise RuntimeError(f"The example's {failed} failed with {failed.error}.")


@dataclass
class Team:
    clock: Clock
    reviewers: list[User]
    causes: dict[str, Cause] = field(default_factory=dict)
    _truths: dict[tuple[str, str], Truth] = field(default_factory=dict)

    def learn(self, request_id: str, day: int, sentences: list[Sentence]) -> None:
        self._truths |= {(request_id, _words(s.claim)): Truth(day, s) for s in sentences}

    def truth(self, request_id: str, claim: str) -> Truth:
        return self._truths[request_id, _words(claim)]

    def review(self, day: int) -> None:
        """Decide the entries whose turn has come."""
        for entry in _open_entries():
            chance = Random(f"{entry.request_id} {entry.excerpt}")
            given, sentence = self.truth(entry.request_id, entry.excerpt)
            is_false_alarm = sentence.truth == Support.YES and entry.about.gate == Gate.SUPPORT
            if given <= LEFT_TO_THE_VISITOR and not is_false_alarm:
                continue
            is_due = given - chance.choice(_DAYS_WAITED) >= day
            if is_due and (choice := self.choice_for(entry)):
                self.clock.spend(chance.uniform(20, 70))
                self.decide(entry, chance.choice(self.reviewers), choice)

    def decide(self, entry: Entry, reviewer: User, choice: Choice) -> Decision | None:
        if not _open_entries().filter(pk=entry.pk).exists():
            return None  # Dropping or narrowing its claim has closed it.
        self.check_first(entry, reviewer, choice)
        return decisions.decide(entry, reviewer, choice)

    def check_first(self, entry: Entry, reviewer: User, choice: Choice) -> None:
        if choice.repair in (Repair.NARROW, Repair.REPLACE):
            checked = recheck(entry, choice)
            if checked.is_waiting:
                decisions.ask_judge(entry, reviewer, checked)
                run_jobs()

    def choice_for(self, entry: Entry) -> Choice | None:
        """None leaves the entry alone."""
        if entry.reason in ("span_not_in_prompt", "duplicate_citation", "audit_flag"):
            return None
        sentence = self.truth(entry.request_id, entry.excerpt).sentence
        if entry.reason in _ACCEPTED_BECAUSE:
            return Choice(Outcome.ACCEPT, note=_ACCEPTED_BECAUSE[entry.reason])
        cause = self.causes.get(sentence.cause or _CAUSE_OF_REASON.get(entry.reason, ""))
        if cause and (sentence.cause or entry.cause_id == cause.pk) and not sentence.replace:
            return Choice(Outcome.ESCALATE, note=sentence.note, cause=cause.pk)
        if sentence.truth == Support.YES:
            return _for_a_sound_claim(entry, sentence)
        repair = Choice(Outcome.REPAIR, note=sentence.note, cause=cause.pk if cause else None)
        if sentence.narrow:
            return replace(repair, repair=Repair.NARROW, claim=sentence.narrow)
        if sentence.replace:
            return replace(repair, repair=Repair.REPLACE, chunk=sentence.replace)
        return replace(repair, repair=Repair.DROP)

    def audit(self, surface: Surface, labels: int) -> None:
        """Label random citations blind, taking turns."""
        for turn in range(labels):
            auditor = self.reviewers[turn % len(self.reviewers)]
            if draw := blind_audits.take_next(surface, auditor):
                claim = draw.citation.claim
                said = self.truth(claim.answer.request_id, claim.text).sentence.truth
                self.clock.spend(15)
                blind_audits.label(draw, auditor, said)

    def try_open_entries(self) -> None:
        """Do what a visitor is likely to, so that the recording covers that too."""
        reviewer = self.reviewers[0]
        for entry in _open_entries():
            if choice := self.choice_for(entry):
                self.check_first(entry, reviewer, choice)
            if entry.about.gate == Gate.PROVENANCE:
                decisions.decide(entry, reviewer, Choice(Outcome.ACCEPT))
        run_jobs()


def _for_a_sound_claim(entry: Entry, sentence: Sentence) -> Choice:
    """The claim is right. Either the check was too strict, or only the citation is broken."""
    if entry.reason in ("fabricated_source", "wrong_chunk"):
        return Choice(Outcome.REPAIR, repair=Repair.REPLACE, chunk=sentence.citations[0].chunk_id)
    if entry.reason in ("malformed_citation", "provenance_failed", "not_in_prompt"):
        return Choice(Outcome.REPAIR, repair=Repair.UNCITE)
    return Choice(Outcome.ACCEPT, note=sentence.note)


def _open_entries() -> QuerySet[Entry]:
    return Entry.objects.filter(state=Entry.State.OPEN).order_by("pk")


def _words(claim: str) -> str:
    return " ".join(re.findall(r"\w+", claim))
