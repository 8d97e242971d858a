"""Whatever happens to an enforced answer, somebody or something can still release it."""

from contextlib import suppress
from itertools import count

import pytest
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from reviewqueue.actions import entries, judging, surfaces, undo
from reviewqueue.errors import RefusedError
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Answer, Decision, Entry, Job
from reviewqueue.queries import answers
from reviewqueue.queries.standing import standing_of
from tests.making import accept, answer, escalate, failure, make_surface, repair, send

# Each passage says what the judge will reply. The last two are empty, and cut from the prompt.
PASSAGES = ("Reply yes.", "Reply no.", "Reply partial.", "Reply vaguely.", "", "Cut. Reply yes.")
SUBJECTS = ("Refunds are quick", "Shipping takes 45 days", "Returns are free")

claims = st.lists(st.lists(st.integers(1, 7), max_size=3), min_size=1, max_size=3)
policies = st.fixed_dictionaries(
    {"queue_uncited": st.booleans(), "queue_supported_together": st.booleans()}
)
STEPS = (
    *("judge", "judge", "judge_again", "accept", "accept", "escalate", "undo", "undo"),
    *("drop", "narrow", "uncite", "uncite", "replace", "flag", "failed_audit", "outside_failure"),
    *("shadow", "review", "enforce", "queue_uncited"),
)
steps = st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 5)), min_size=3, max_size=10)
_REPAIRS = {
    "drop": {},
    "uncite": {},
    "narrow": {"claim": "Less is claimed."},
    "replace": {"passage": "Another passage.", "source": "handbook"},
}


def reply(pair):
    return pair.passage.rpartition("Reply ")[2].split(".")[0]


def record(cited, has_prompt):
    shown = "\n\n".join(f"[{n}] {text}" for n, text in enumerate(PASSAGES[:-1], 1))
    structured = [
        {"claim_text": f"{subject}.", "citations": list(map(str, markers))}
        for subject, markers in zip(SUBJECTS, cited, strict=False)
    ]
    prompt = shown if has_prompt else None
    return answer(None, PASSAGES, request_id="r", claims=structured, prompt=prompt)


def pick(rows, number):
    rows = list(rows)
    return rows[number % len(rows)] if rows else None


def take(step, number, admin, logged):
    if step == "judge":
        run_next(Job.Lane.JUDGE)
    elif step in ("shadow", "review", "enforce"):
        surfaces.set_policy("shop", admin, {"mode": step}, override_reason="A trial")
    elif step == "queue_uncited":
        surfaces.set_policy("shop", admin, {"queue_uncited": bool(number % 2)})
    elif step == "outside_failure":
        send(failure(request_id="r", claim=f"{pick(SUBJECTS, number)}.", chunk_id="kb-1"))
    elif step in ("flag", "failed_audit"):
        audit(standing_of(logged.pk), step, number)
    elif step == "undo":
        if decision := pick(Decision.objects.standing().order_by("pk"), number):
            with suppress(RefusedError):
                undo.undo(decision, admin)
    elif entry := pick(unresolved(), number):
        with suppress(RefusedError):
            decide(entry, step, admin)


def audit(standing, step, number):
    if step == "failed_audit":
        entries.add([entries.draft(standing, None, "judge_error")])
    elif cited := pick((c for c in standing if c.is_supported and not c.entries), number):
        entries.add([entries.draft(standing, cited, "audit_flag")])


def decide(entry, step, admin):
    if step in _REPAIRS:
        repair(entry, admin, step, **_REPAIRS[step])
    else:
        {"accept": accept, "escalate": escalate, "judge_again": judging.judge_again}[step](
            entry, admin
        )


def unresolved():
    return Entry.objects.filter(state__in=("open", "escalated")).order_by("pk")


def check(logged):
    result = answers.answer_row(answers.status_of(logged.request_key))
    if result["hold"]:
        is_owed = result["pending"] and Job.objects.filter(kind="judge").exists()
        assert is_owed or unresolved().filter(answer=logged).exists(), result
    is_enforced = Answer.objects.get(pk=logged.pk).may_be_held
    for claim in result["claims"]:
        verified = [citation for citation in claim["citations"] if citation["verified"]]
        assert bool(verified) == (claim["status"] == "supported")
        for citation in verified:
            gates = citation["provenance"], citation["support"], citation["reason"]
            assert gates == ("pass", "yes", None)
        if claim["status"] not in ("supported", "accepted", "repaired") and claim["citations"]:
            assert result["hold"] == is_enforced
    return result


def release(logged, admin):
    """Judge and accept until the hold lifts."""
    for turn in count():
        if not check(logged)["hold"]:
            return
        assert turn < 50
        if not run_next(Job.Lane.JUDGE):
            entry = unresolved().first()
            accept(entry, admin) if entry.is_open else undo.undo(entry.decision, admin)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(cited=claims, has_prompt=st.booleans(), policy=policies, script=steps)
@example([[2]], True, {}, [("shadow", 0), ("judge", 0), ("enforce", 0)])
@example([[1]], False, {}, [("review", 0), ("judge", 0), ("enforce", 0)])
@example([[1, 7]], False, {}, [("judge", 0), ("uncite", 0)])
@pytest.mark.slow
def test_a_held_answer_can_always_be_released(admin, judge, cited, has_prompt, policy, script):
    judge.script = reply
    with transaction.atomic():
        make_surface(mode="enforce", **policy)
        assert send(record(cited, has_prompt)).added == 1
        logged = Answer.objects.get()
        for step, number in script:
            check(logged)
            take(step, number, admin, logged)
        release(logged, admin)
        assert not Job.objects.exclude(error="").exists()
        transaction.set_rollback(True)
