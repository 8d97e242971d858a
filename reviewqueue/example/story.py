"""The example's nine weeks, played a day at a time through the product's own actions."""

import io
import json
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import F
from django.test import override_settings
from django.utils import timezone

from citations.formats import read_records
from citations.reasons import REASONS, Family, ReasonCode
from citations.records import Feedback, Rating
from reviewqueue.actions import (
    accounts,
    assignments,
    bulk,
    causes,
    comparisons,
    feedback,
    guidelines,
    intake,
    second_looks,
    surfaces,
    undo,
    uploads,
)
from reviewqueue.choices import Choice
from reviewqueue.example import clock, content, logs, replay, traffic
from reviewqueue.example.reviewing import Team, run_jobs
from reviewqueue.models import Cause, Decision, Entry, Outcome, Surface, User
from reviewqueue.queries.intake import read_options
from reviewqueue.roles import Role

Progress = Callable[[range], Iterable[int]]

USERS = {
    "admin": Role.ADMIN,
    "owner": Role.OWNER,
    "reviewer": Role.REVIEWER,
    "second-reviewer": Role.REVIEWER,
    "manager": Role.MANAGER,
}
_POLICIES: dict[str, dict[str, object]] = {
    "support-bot": {},
    "hr-assistant": {"high_stakes": True},
    "docs-assistant": {},
    content.CHECKED_OUTSIDE: {},
}
_AUDITS = {  # Labels, by day and surface.
    29: {"hr-assistant": 20},
    15: {"support-bot": 40},
    8: {"docs-assistant": 30},
    1: {"support-bot": 40, "hr-assistant": 20},
}


def is_loaded() -> bool:
    return User.objects.exists()


@transaction.atomic
def load(today: datetime | None = None, progress: Progress = iter) -> None:
    """Load the example once, in one transaction, so that an interrupted load leaves nothing
    behind.
    """
    if not is_loaded():
        with replay.replaying(replay.Recording.read(), replay.refuse):
            play(today or timezone.now(), progress)


@override_settings(SUSPECT_CALLS=3)  # As many as were recorded.
def play(today: datetime, progress: Progress = iter) -> Team:
    with clock.shifted(today) as shifted, _seeded():
        shifted.go_to(traffic.DAYS + 1)
        story = Story(shifted)
        for day in progress(range(traffic.DAYS, -1, -1)):
            shifted.go_to(day)
            story.play(day)
    return story.team


@contextmanager
def _seeded() -> Iterator[None]:
    """Seed the process's own generator, from which blind audits draw."""
    state = random.getstate()
    random.seed(0)
    try:
        yield
    finally:
        random.setstate(state)


class Story:
    def __init__(self, shifted: clock.Clock) -> None:
        self.clock = shifted
        self.assistants = content.assistants(shifted.last_monday)
        self.checker = content.outside_checker()
        self.plots = content.cause_plots(shifted.last_monday)
        users = {name: accounts.add_user(name, role, None) for name, role in USERS.items()}
        self.admin, self.owner = users["admin"], users["owner"]
        self.team = Team(shifted, [users["reviewer"], users["second-reviewer"]])
        self.surfaces = {
            name: surfaces.set_policy(name, self.admin, policy)
            for name, policy in _POLICIES.items()
        }
        owned = [code for code, reason in REASONS.items() if reason.family != Family.OTHER]
        surfaces.set_reason_owners(
            dict.fromkeys([*owned, ReasonCode.STALE_VERSION], self.owner), self.admin
        )

    def play(self, day: int) -> None:
        self._send_answers(day)
        if day % 7 == 1:
            self._upload_failures(day)
        run_jobs()
        self._work_on_causes(day)
        match day:
            case 27:
                self._start_enforcing()
            case 20:
                self._accept_doubled_markers()
            case 10:
                self._accept_by_mistake()
        if day == self.clock.last_monday - 1:
            self.team.wave_through()
        self.team.review(day)
        for name, labels in _AUDITS.get(day, {}).items():
            self.team.audit(self.surfaces[name], labels)
        if day == 1:
            self.team.audit_until_a_false_pass(self.surfaces["support-bot"])
            comparisons.try_judges([replay.JUDGE], self.surfaces["support-bot"], self.admin)
        if day == 0:
            self._leave_work_for_the_visitor()
        run_jobs()

    def _leave_work_for_the_visitor(self) -> None:
        """Leave a guideline, a complaint, a question and a second look waiting for `reviewer`."""
        first, second = self.team.reviewers
        text = "A claim about pay or a deadline is supported only if the passage gives that figure."
        guidelines.write(self.surfaces["hr-assistant"], "", text, self.owner)
        still_open = Entry.objects.filter(state=Entry.State.OPEN).order_by("-pk")
        unsupported = still_open.filter(
            reason=ReasonCode.NO_SUPPORT, surface=self.surfaces["support-bot"]
        )
        for entry in unsupported[:1]:
            complaint = Feedback(Rating.DOWN, "The help page that it links to does not say this.")
            feedback.give(entry.request_id, complaint, self.admin, entry.surface)
        unsure = still_open.filter(pk__in=still_open.filter(reason=ReasonCode.PARTIAL_SUPPORT)[:1])
        assignments.assign(unsure, second, first, "Is the last part implied by the passage?")
        theirs = Decision.objects.filter(reviewer=second, entry__decision=F("pk")).single()
        second_looks.ask(theirs.filter(reason=ReasonCode.NO_SUPPORT).latest("pk"), second)

    def _send_answers(self, day: int) -> None:
        records = []
        for assistant in self.assistants:
            for exchange in traffic.exchanges_on(assistant, day):
                given_at = self.clock.start_of(day) - timedelta(hours=exchange.hours_earlier)
                records.append(logs.answer_record(exchange, given_at))
                self.team.learn(exchange.request_id, day, exchange.sentences)
        read = read_records(io.BytesIO(_lines(records)), "", read_options())
        for tally in intake.take_in(read, None):
            if tally.refusals:
                raise RuntimeError(f"An example record was refused: {tally.refusals[0].message}")

    def _upload_failures(self, today: int) -> None:
        records = []
        for number, failure in enumerate(self.checker.failures):
            for day in set(failure.days) & set(range(today, today + 7)):
                request_id = f"search-{7300 - 41 * day + number}"
                given_at = self.clock.start_of(day) - timedelta(hours=number)
                records.append(logs.failure_record(self.checker, failure, request_id, given_at))
                self.team.learn(request_id, day, [failure])
        name = f"{self.checker.judge}-{self.clock.now():%Y-%m-%d}.jsonl"
        upload = uploads.receive(SimpleUploadedFile(name, _lines(records)), self.admin)
        uploads.start(upload, self.admin, {})

    def _work_on_causes(self, day: int) -> None:
        for key, plot in self.plots.items():
            if day == plot.opened:
                details = plot.model_dump(include={"title", "kind", "notes", "ticket_url"})
                rules = [plot.rule] if plot.rule else []
                self.team.causes[key] = causes.open_cause(self.owner, details, self.owner, rules)
            elif day == plot.started:
                causes.set_state(self.team.causes[key], self.owner, Cause.State.IN_PROGRESS)
            elif day == plot.fixed:
                fix = causes.FixDetails(version=plot.version)
                causes.mark_fixed(self.team.causes[key], self.owner, fix)

    def _start_enforcing(self) -> None:
        reason = "A wrong answer about pay costs more than a late one. Audits will go on."
        surfaces.set_policy("hr-assistant", self.admin, {"mode": Surface.Mode.ENFORCE}, reason)

    def _accept_doubled_markers(self) -> None:
        choice = Choice(Outcome.ACCEPT, note="The chat window shows a doubled marker only once.")
        doubled = Entry.objects.filter(reason=ReasonCode.DUPLICATE_CITATION)
        bulk.decide_all(doubled, self.team.reviewers[0], choice)

    def _accept_by_mistake(self) -> None:
        reviewer = self.team.reviewers[1]
        entry = Entry.objects.filter(state=Entry.State.OPEN, reason=ReasonCode.NO_SUPPORT).latest(
            "pk"
        )
        if decision := self.team.decide(entry, reviewer, Choice(Outcome.ACCEPT)):
            self.clock.spend(10)
            undo.undo(decision, reviewer)


def _lines(records: Iterable[logs.Record]) -> bytes:
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()
