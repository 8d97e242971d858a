"""Random weeks of work, played through the product's actions and noted down as they happen."""

import random
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from reviewqueue.actions import bulk, judging, undo
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import ConflictError
from reviewqueue.models import Answer, Decision, Entry
from tests import making
from tests.making import REFUNDS, SHIPPING, WARRANTY

PASSAGES = {1: REFUNDS, 2: SHIPPING, 3: WARRANTY}
CUT, INVENTED = 3, 9  # A chunk that the prompt leaves out, and one that was never retrieved.
RANKS = {1: 1, 2: 4, 3: 12}
_REPLIES = ("yes", "yes", "yes", "yes", "partial", "no", "Hm")
_CHOICES = {
    "accept": Choice("accept"),
    "repair": Choice("repair", repair="uncite"),
    "escalate": Choice("escalate", cause=NewCause("Chunks end mid-sentence", "chunking")),
}


@dataclass
class Cited:
    claim: str
    chunk: int
    provenance: str
    replies: list = field(default_factory=list)  # With the time and the judge of each.
    overruled: bool = False

    @property
    def is_stopped(self):
        return self.provenance == "fail" and not self.overruled


@dataclass
class Logged:
    record: dict
    given_at: datetime
    received_at: datetime
    chance: float
    sampled: bool
    claims: list
    citations: list

    def is_owed(self, cited):
        wanted = (self.sampled or cited.overruled) and cited.chunk != INVENTED
        return wanted and not cited.is_stopped and not cited.replies


@dataclass
class Decided:
    entry: Entry  # As it was then.
    outcome: str
    at: datetime
    bulk: object
    pk: int


class History:
    def __init__(self, seed, clock, endpoint, monkeypatch, reviewer):
        self.random = random.Random(seed)
        self.clock, self.monkeypatch, self.reviewer = clock, monkeypatch, reviewer
        self.judge = "openai:scripted"
        endpoint.script = lambda pair: self.reply(*pair)
        self.chances = {"shop": 1.0, "bank": 0.5}
        making.make_surface("bank", judged_share=0.5)
        self.answers, self.decisions, self.undone = [], [], []
        self.opened, self.left = {}, {}  # When each entry was seen to enter and leave the queue.
        self.sent = 0

    def play(self, steps):
        often = (self.log_answers, self.work, self.decide, self.decide) * 2
        seldom = (self.import_failures, self.decide_in_bulk, self.undo, self.judge_again)
        for step in range(steps):
            self.clock.skip(minutes=self.random.randint(1, 1800))
            if step == steps // 2:
                self.log_answers()
                self.work()
                self.change_policy()
                self.judge_again()
            self.random.choice(often + seldom)()
            self.watch_queue()
        self.log_answers()  # These stay pending.
        self.watch_queue()

    def reply(self, claim, passage):
        return random.Random(f"{self.judge} {claim} {passage}").choice(_REPLIES)

    def change_policy(self):
        self.judge, self.chances["bank"] = "openai:newer", 0.8
        self.monkeypatch.setenv("REVIEWQUEUE_JUDGE", self.judge)
        making.make_surface("bank", judged_share=0.8)

    def log_answers(self):
        for _ in range(4):
            self.sent += 1
            has_prompt = self.random.random() < 0.85
            claims, citations, text = self._claims(has_prompt)
            given_at = self._maybe_late()
            record = making.answer(
                text,
                [{"text": PASSAGES[n], "rank": RANKS[n]} for n in PASSAGES],
                request_id=f"logged-{self.sent}",
                surface=self.random.choice(["shop", "bank"]),
                prompt=making.answer()["prompt"] if has_prompt else None,
                created_at=given_at.isoformat(),
                model=self.random.choice(["small", "large", None]),
                assembly_version=(version := self.random.choice(["v1", "v2"])),
                producing_agent={"v1": "planner", "v2": "writer"}[version],
                chunking_strategy=self.random.choice(["pages", "sentences"]),
            )
            assert making.send(record, record).counts == {"added": 1, "duplicates": 1, "refused": 0}
            sampled = Answer.objects.latest("pk").sampled
            chance = self.chances[record["surface"]]
            self.answers.append(
                Logged(record, given_at, self.clock.time, chance, sampled, claims, citations)
            )

    def _claims(self, has_prompt):
        claims, citations, sentences = [], [], []
        for _ in range(self.random.randint(1, 3)):
            name = "".join(self.random.choices("bcdfghklm", k=9))
            cover = self.random.choice(["covers refunds"] * 6 + ["costs 77 euros"])
            offered = [1, 2, CUT, INVENTED] if has_prompt and self.random.random() < 0.4 else [1, 2]
            chunks = self.random.sample(offered, self.random.choice([0, 1, 1, 1, 2, 2]))
            claims.append(claim := f"The {name} plan {cover}.")
            sentences.append(claim + "".join(f"[{n}]" for n in chunks))
            for n in chunks:
                seen = "fail" if n in (CUT, INVENTED) else "pass" if has_prompt else "unverified"
                citations.append(Cited(claim, n, seen))
        return claims, citations, " ".join(sentences)

    def _maybe_late(self):
        return self.clock.time - timedelta(days=self.random.choice([0, 0, 0, 1, 12]))

    def import_failures(self):
        for surface in ("shop", "outside", "outside"):
            making.send(making.failure(surface=surface, created_at=self._maybe_late().isoformat()))

    def work(self):
        for logged in self.answers:
            for cited in filter(logged.is_owed, logged.citations):
                self._ask(cited)
        making.run_jobs()

    def _ask(self, cited):
        said = self.reply(cited.claim, PASSAGES[cited.chunk])
        cited.replies.append(("error" if said == "Hm" else said, self.clock.time, self.judge))

    def judge_again(self):
        self.work()
        for entry in self._some(6, reason__in=["judge_error", "no_support", "partial_support"]):
            if cited := self._cited(entry):
                judging.judge_again(entry, self.reviewer)
                self._ask(cited)
        making.run_jobs()

    def decide(self):
        for entry in self._some(2):
            outcome = self.random.choice(list(_CHOICES))
            made = getattr(making, outcome)  # A repair drops the claim, with its other entries.
            with suppress(ConflictError):
                self._note(entry, outcome, made(entry, self.reviewer))
        if self.random.random() < 0.3:
            for entry in self._some(1, "escalated"):
                self._note(entry, "repair", making.repair(entry, self.reviewer))

    def decide_in_bulk(self):
        entries, outcome = self._some(3), self.random.choice(list(_CHOICES))
        chosen = Entry.objects.filter(pk__in=[entry.pk for entry in entries])
        first = bulk.decide_all(chosen, self.reviewer, _CHOICES[outcome]).first
        for entry in entries:
            self._note(entry, outcome, first, first.bulk)

    def _note(self, entry, outcome, decision, bulk=None):
        self.decisions.append(Decided(entry, outcome, self.clock.time, bulk, decision.pk))
        self._overrule(self.decisions[-1], True)

    def undo(self):
        overrules = [made for made in self.decisions if self._overrules(made)]
        for candidates in (self.decisions, overrules):
            if candidates := [made for made in candidates if made in self.decisions]:
                with suppress(ConflictError):
                    self._undo(self.random.choice(candidates).pk)

    def _undo(self, pk):
        undo.undo(Decision.objects.get(pk=pk), self.reviewer)
        for made in [made for made in self.decisions if made.pk == pk]:
            self.decisions.remove(made)
            self.undone.append(made)
            self._overrule(made, False)
            if others := [other.at for other in self.decisions if other.entry == made.entry]:
                self.left[made.entry.pk] = min(others)

    def _overrules(self, made):
        return made.outcome == "accept" and made.entry.reason == "not_in_prompt"

    def _overrule(self, made, stands):
        if self._overrules(made):
            self._cited(made.entry).overruled = stands

    def _some(self, most, state="open", **wanted):
        entries = list(Entry.objects.filter(state=state, **wanted).order_by("pk"))
        return self.random.sample(entries, min(most, len(entries)))

    def _cited(self, entry):
        found = (cited for logged in self.answers for cited in logged.citations)
        wanted = entry.excerpt, entry.chunk_id
        return next((one for one in found if (one.claim, f"kb-{one.chunk}") == wanted), None)

    def watch_queue(self):
        for pk, state in Entry.objects.values_list("pk", "state"):
            self.opened.setdefault(pk, self.clock.time)
            if state == "open":
                self.left.pop(pk, None)
            else:
                self.left.setdefault(pk, self.clock.time)
