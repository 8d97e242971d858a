"""The invented reviewers, who know what is true of each claim and act on it."""

import re
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from django.db.models import QuerySet

from citations.reasons import Gate, ReasonCode
from citations.verdicts import Support
from reviewqueue.actions import blind_audits, decisions, judges
from reviewqueue.choices import Choice
from reviewqueue.example import replay
from reviewqueue.example.clock import Clock
from reviewqueue.example.content import Sentence
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Cause, Decision, Entry, Job, Outcome, Repair, Surface, User
from reviewqueue.queries.rechecks import recheck
from reviewqueue.roles import Role

LEFT_TO_THE_VISITOR = 5  # The mistakes of this many last days stay open.
_DAYS_WAITED = (0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 6, 11)
_DAYS_PUT_OFF = 5
_MOST_ROUNDS = 150
_WORDS_COMPARED = 60  # An entry has only the start of a long claim.
_ACCEPTED_BECAUSE: dict[str, str] = {
    ReasonCode.WRONG_LOCATOR: (
        "The printed handbook counts its cover, so this is the page that staff see."
    ),
    ReasonCode.UNVERIFIABLE: "The log was cut short, but the quote is in the handbook.",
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

    @property
    def tedious_id(self) -> int | None:
        """Return the cause whose entries need one and the same repair, and so pile up."""
        return cause.pk if (cause := self.causes.get("worked-example")) else None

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
            waited = chance.choice(_DAYS_WAITED)
            if entry.cause_id and entry.cause_id == self.tedious_id:
                waited += _DAYS_PUT_OFF
            if given - waited >= day and (choice := self.choice_for(entry)):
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
        """Choose the example's decision on an entry, or None to leave it open."""
        if entry.reason in (
            ReasonCode.SPAN_NOT_IN_PROMPT,
            ReasonCode.DUPLICATE_CITATION,
            ReasonCode.AUDIT_FLAG,
        ):
            return None
        sentence = self.truth(entry.request_id, entry.excerpt).sentence
        if entry.reason in _ACCEPTED_BECAUSE:
            return Choice(Outcome.ACCEPT, note=_ACCEPTED_BECAUSE[entry.reason])
        cause = self.causes.get(
            "stale" if entry.reason == ReasonCode.STALE_VERSION else sentence.cause
        )
        if cause and not sentence.replace:
            return Choice(Outcome.ESCALATE, note=sentence.note, cause=cause.pk)
        if sentence.truth == Support.YES:
            return _for_a_sound_claim(entry, sentence)
        repair = Choice(Outcome.REPAIR, note=sentence.note, cause=cause.pk if cause else None)
        if sentence.narrow:
            return replace(repair, repair=Repair.NARROW, claim=sentence.narrow)
        if sentence.replace:
            return replace(repair, repair=Repair.REPLACE, chunk=sentence.replace)
        return replace(repair, repair=Repair.DROP)

    def wave_through(self) -> None:
        """Accept the tedious entries unread: the soft review that the report warns of."""
        choice = Choice(Outcome.ACCEPT, note="The prompt is fixed now.")
        for entry in _open_entries().filter(cause=self.tedious_id):
            self.clock.spend(2)
            decisions.decide(entry, self.reviewers[1], choice)

    def audit(self, surface: Surface, labels: int) -> None:
        """Label random citations blind, taking turns."""
        for turn in range(labels):
            auditor = self.reviewers[turn % len(self.reviewers)]
            if draw := blind_audits.take_next(surface, auditor):
                claim = draw.citation.claim
                said = self.truth(claim.answer.request_id, claim.text).sentence.truth
                self.clock.spend(15)
                blind_audits.label(draw, auditor, said)

    def audit_until_a_false_pass(self, surface: Surface) -> None:
        flags = _open_entries().filter(reason=ReasonCode.AUDIT_FLAG)
        for _ in range(_MOST_ROUNDS):
            if not flags.exists():
                self.audit(surface, len(self.reviewers))

    def act_as_a_visitor(self) -> None:
        """Do what a visitor is likely to, so that the recording covers that too."""
        reviewer = self.reviewers[0]
        judges.ask_for_test(replay.JUDGE, User.objects.get(role=Role.ADMIN))
        for entry in _open_entries():
            if choice := self.choice_for(entry):
                self.check_first(entry, reviewer, choice)
            if entry.about.gate == Gate.PROVENANCE:
                decisions.decide(entry, reviewer, Choice(Outcome.ACCEPT))
        run_jobs()


def _for_a_sound_claim(entry: Entry, sentence: Sentence) -> Choice:
    """Decide an entry whose claim is right.

    Either the check was too strict, or only the citation is broken.
    """
    if entry.reason in (ReasonCode.FABRICATED_SOURCE, ReasonCode.WRONG_CHUNK):
        chunk = sentence.citations[0].chunk_id
        return Choice(Outcome.REPAIR, repair=Repair.REPLACE, chunk=chunk, cause=entry.cause_id)
    if entry.reason in (
        ReasonCode.MALFORMED_CITATION,
        ReasonCode.PROVENANCE_FAILED,
        ReasonCode.NOT_IN_PROMPT,
    ):
        return Choice(Outcome.REPAIR, repair=Repair.UNCITE)
    return Choice(Outcome.ACCEPT, note=sentence.note)


def _open_entries() -> QuerySet[Entry]:
    return Entry.objects.filter(state=Entry.State.OPEN).order_by("pk")


def _words(claim: str) -> str:
    return " ".join(re.findall(r"\w+", claim)[:_WORDS_COMPARED])
