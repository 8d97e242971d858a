"""A passage of which the provider returned only the start."""

from dataclasses import replace

import pytest

from citations.formats import Read, parse_record
from citations.gates import INCOMPLETE
from judges import checking, load
from reviewqueue.actions import intake
from reviewqueue.choices import Choice
from reviewqueue.management.check_report import standing
from reviewqueue.models import Entry, Outcome
from reviewqueue.models.calibration import JudgedCitation
from reviewqueue.models.reports import AnswerTally
from reviewqueue.queries.rechecks import recheck
from tests.making import answer, make_surface, run_jobs

pytestmark = pytest.mark.django_db


def cut():
    record = parse_record(answer("Refunds are paid in cash [1].", request_id="r"))
    [claim] = record.claims
    cited = tuple(replace(citation, excerpt_only=True) for citation in claim.citations)
    return replace(record, claims=(replace(claim, citations=cited),))


def store():
    list(intake.take_in([Read("line 1", cut(), {})], None))
    run_jobs()


@pytest.mark.parametrize(
    ("said", "support", "word"),
    [("yes", "yes", "PASS"), ("partial", "skipped", "INCOMPLETE"), ("no", "skipped", "INCOMPLETE")],
)
def test_it_can_confirm_a_claim_and_cannot_fail_one(judge, api, owner, said, support, word):
    judge.script = lambda pair: said
    [[row]] = checking.check([cut()], checking.Verdicts(load("openai:scripted")))
    assert (row["support"], row["reason"], standing(row)) == (support, None, word)
    store()
    [citation] = api(owner).get("/answers/r").json()["claims"][0]["citations"]
    assert (citation["support"], citation["reason"]) == (support, None)
    assert citation["verified"] == (said == "yes") != (INCOMPLETE in (citation["detail"] or ""))
    assert not Entry.objects.exists()
    assert (AnswerTally.objects.get().judged, JudgedCitation.objects.count()) == (0, 0)


def test_where_it_holds_an_answer_the_reviewer_is_told_why(judge, reviewer, client):
    judge.script = lambda pair: "no"
    make_surface(mode="enforce")
    store()
    entry = Entry.objects.get(reason="unverifiable")
    client.force_login(reviewer)
    assert "This passage is incomplete" in client.get(entry.get_absolute_url()).text
    narrowed = Choice(Outcome.REPAIR, repair="narrow", claim="Refunds cost 9 euros.")
    assert recheck(entry, narrowed).result == "unchecked"
