"""Events and deliveries. Every endpoint here is a receiver on loopback that the test starts."""

import logging
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from reviewqueue.actions import bulk, deliveries, endpoints, undo, webhooks
from reviewqueue.choices import Choice
from reviewqueue.jobs import webhooks as webhook_jobs
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Entry, Event, Job, Outcome
from reviewqueue.models.webhooks import Delivery, Endpoint, EventType
from reviewqueue.queries.standing import standings_of
from tests.making import (
    REFUNDS,
    accept,
    answer,
    escalate,
    failure,
    fresh,
    make_surface,
    queued,
    repair,
    run_jobs,
    send,
)
from tests.receiver import Receiver

DECISIONS = ["decision.made", "decision.undone"]
SLACK_PATH = "/services/T0/B0/hush"


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with Receiver() as listening:
        yield listening


@pytest.fixture
def add(admin, receiver):
    def add_endpoint(events=DECISIONS, **fields):
        return endpoints.add(admin, events=events, **{"name": "Bot", "url": receiver.url} | fields)

    return add_endpoint


@pytest.fixture
def slack(add, receiver):
    return add(EventType.values, format="slack", url=receiver.url + SLACK_PATH)


def decide(admin, count=1, **fields):
    made = [accept(entry, admin) for entry in queued(*(failure(**fields) for _ in range(count)))]
    run_jobs()
    return made


def later():
    """Let every pause and backoff end, and run what is then due."""
    now = timezone.now()
    Endpoint.objects.update(resting_until=now)
    Delivery.objects.update(due_at=now)
    Job.objects.filter(kind="deliver").update(due_at=now)
    run_jobs()


def test_a_repair_and_its_undo_arrive_signed_and_without_evidence(admin, add, receiver):
    endpoint = add()
    [entry] = queued(failure(request_id="a\0\ud83d"))
    decision = repair(entry, admin, "narrow", claim="Refunds are paid.", note="Refunds again")
    undo.undo(decision, admin)
    run_jobs()
    made, undone = (Webhook(endpoint.secret).verify(m.body, m.headers) for m in receiver.messages)
    assert [made["type"], undone["type"]] == DECISIONS
    assert made["data"] == {
        **{"id": decision.pk, "entry": entry.pk, "request_id": "a\0\ud83d", "surface": "shop"},
        **{"reason": "partial_support", "outcome": "repair", "repair": "narrow", "cause": None},
        "repeat_of": None,
        **{"reviewer": "admin", "bulk": None, "reverses": None},
    }
    assert (undone["data"]["reverses"], undone["data"]["repair"]) == (decision.pk, "narrow")
    assert not any(b"Refunds" in message.body for message in receiver.messages)
    assert not Job.objects.filter(kind="deliver").exists()


def test_a_claim_is_announced_once_for_each_status_it_reaches(admin, add, receiver, judge):
    judge.script = lambda pair: "yes" if REFUNDS in pair.passage and "30" in pair.claim else "no"
    make_surface(mode="enforce")
    add(["claim.checked", "answer.released"])
    send(answer("Refunds are paid within 30 days [1]. Shipping is free on Sundays [2]."))

    def settle():
        while run_next(Job.Lane.OUTBOUND):
            pass

    settle()
    assert receiver.messages == []
    while run_next(Job.Lane.JUDGE):
        settle()
    entry = Entry.objects.get()
    webhooks.announce_claims(standings_of([entry.answer_id]))
    escalate(entry, admin)
    settle()
    assert receiver.data("answer.released") == []
    dropped = repair(entry, admin)
    settle()
    undo.undo(dropped, admin)
    settle()
    assert [(d["claim_index"], d["status"], d["hold"]) for d in receiver.data("claim.checked")] == [
        (0, "supported", True),
        (1, "unsupported", True),
        (1, "insufficient_evidence", True),
        (1, "repaired", False),
        (1, "insufficient_evidence", True),
    ]
    assert len(receiver.data("answer.released")) == 1


def test_an_endpoint_gets_only_its_events_and_surfaces(admin, add, receiver):
    add(["decision.made", "cause.regressed"], surfaces=[make_surface("bank")])
    causes = [
        escalate(*queued(failure(surface=name)), admin, cause=name).cause
        for name in ("shop", "bank")
    ]
    for cause in causes:
        webhooks.announce_cause(cause, "assigned")
        webhooks.announce_cause(cause, "regressed")
    run_jobs()
    assert len(receiver.messages) == 2
    assert [data["surface"] for data in receiver.data("decision.made")] == ["bank"]
    assert [data["title"] for data in receiver.data("cause.regressed")] == ["bank"]


def test_with_no_endpoint_each_hook_costs_one_query(admin, django_assert_num_queries):
    decision = escalate(*queued(failure()), admin)
    standings = standings_of([decision.entry.answer_id])
    with django_assert_num_queries(3):
        webhooks.announce_claims(standings)
        webhooks.announce_decisions([decision])
        webhooks.announce_cause(decision.cause, "assigned")


def test_with_an_endpoint_a_batch_of_answers_costs_two(add, django_assert_num_queries):
    standings = standings_of(e.answer_id for e in queued(*(failure() for _ in range(20))))
    add(EventType.values)
    with django_assert_num_queries(2):
        webhooks.announce_claims(standings)


def test_retries_back_off_keep_their_id_and_body_and_end(admin, add, receiver):
    add()
    receiver.status, receiver.body = 500, b"Out of order"
    decide(admin)
    waits = []
    while (delivery := Delivery.objects.get()).state == "waiting":
        waits.append((delivery.due_at - delivery.tried_at).total_seconds())
        run_jobs()
        assert len(receiver.messages) == len(waits)
        later()
    assert waits == pytest.approx(deliveries.RETRY_SECONDS, rel=0.1)
    assert (delivery.attempts, delivery.result) == (10, "HTTP 500: Out of order")
    receiver.status = 204
    assert endpoints.resend(delivery.endpoint, admin) == 1
    run_jobs()
    assert fresh(delivery).state == "delivered" and Endpoint.objects.get().failures == 0
    assert len({(m.headers["webhook-id"], m.body) for m in receiver.messages}) == 1


def test_a_failing_endpoint_rests_as_asked_and_keeps_one_job(admin, add, receiver):
    endpoint = add()
    receiver.status, receiver.headers = 429, {"retry-after": "120"}
    decide(admin, 5)
    assert len(receiver.messages) == Job.objects.filter(kind="deliver").count() == 1
    assert fresh(endpoint).resting_until > timezone.now() + timedelta(seconds=100)
    receiver.status = 200
    later()
    assert Delivery.objects.filter(state="delivered").count() == 5


def test_410_turns_the_endpoint_off(admin, add, receiver):
    endpoint = add()
    receiver.status = 410
    decide(admin, 2)
    decide(admin)
    assert len(receiver.messages) == 1 and not fresh(endpoint).enabled
    assert [delivery.state for delivery in Delivery.objects.all()] == ["failed", "failed"]


def test_a_slow_endpoint_gives_way_after_one_delivery(admin, add, receiver, monkeypatch):
    monkeypatch.setattr(webhook_jobs, "TURN_SECONDS", 0.05)
    with Receiver() as slow:
        slow.delay = 0.06
        add(url=slow.url)
        add()
        queued(*(failure() for _ in range(5)))
        bulk.decide_all(Entry.objects.all(), admin, Choice(Outcome.ACCEPT))
        while not receiver.messages:
            assert run_next(Job.Lane.OUTBOUND)
        assert len(slow.messages) == 1
        run_jobs()
        assert len(slow.messages) == len(receiver.messages) == 5


def test_only_one_worker_at_a_time_sends_to_an_endpoint(admin, add, receiver):
    with deliveries.turn_at(add().pk):
        decide(admin)
        assert receiver.messages == []
    later()
    assert len(receiver.messages) == 1


def test_the_old_secret_signs_for_a_day_after_a_rotation(admin, add, receiver):
    endpoint = add()
    old = endpoint.secret
    endpoints.rotate_secret(endpoint, admin)
    decide(admin)
    Endpoint.objects.update(old_secret_until=timezone.now())
    decide(admin)
    during, after = receiver.messages
    for secret, message in ((old, during), (endpoint.secret, during), (endpoint.secret, after)):
        assert Webhook(secret).verify(message.body, message.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(old).verify(after.body, after.headers)


def test_a_bulk_decision_is_one_slack_message(admin, slack, receiver, monkeypatch):
    monkeypatch.setattr(bulk, "STEP", 4)
    queued(*(failure() for _ in range(30)))
    bulk.decide_all(Entry.objects.all(), admin, Choice(Outcome.ACCEPT))
    run_jobs()
    later()
    [message] = receiver.messages
    assert message.json["text"] == "admin accepted entries on shop in bulk. (× 30)"


def test_what_happens_just_after_a_slack_message_shares_the_next(admin, slack, receiver):
    decide(admin)
    decide(admin, 20)
    assert len(receiver.messages) == 1
    later()
    lines = receiver.messages[1].json["text"].splitlines()
    assert len(receiver.messages) == 2 and len(lines) == 16 and lines[-1] == "And 5 more."


def test_users_text_stays_text_in_slack(admin, slack, receiver, settings):
    settings.SITE_URL = "https://review.example"
    [made] = decide(admin, surface="<!channel> & \ud83d")
    [block] = receiver.messages[0].json["blocks"]
    assert block["text"]["verbatim"]
    assert block["text"]["text"] == (
        f"admin accepted entry #{made.entry_id} on &lt;!channel&gt; &amp; \\ud83d "
        f"(Partial support). <https://review.example/entries/{made.entry_id}/|Open>"
    )


def test_a_slack_address_is_never_shown_or_logged(admin, slack, receiver, client, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.status, receiver.body = 404, f"Cannot POST {SLACK_PATH}".encode()
    client.force_login(admin)
    home = slack.get_absolute_url()
    client.post(f"{home}test/")
    run_jobs()
    delivery = Delivery.objects.get()
    assert (delivery.state, delivery.result) == ("failed", "HTTP 404")
    pages = ("/settings/webhooks/", home, f"{home}edit/", reverse("delivery", args=[delivery.pk]))
    shown = [client.get(page) for page in pages]
    shown.append(client.post("/settings/webhooks/", {"format": "slack", "url": slack.url}))
    assert {response.status_code for response in shown} == {200}
    told = [caplog.text, *(r.text for r in shown), *(e.summary for e in Event.objects.all())]
    assert not any("hush" in text for text in told)


def test_old_deliveries_are_given_up_and_then_pruned(admin, add, receiver):
    add()
    decide(admin, 3)
    old, stuck, recent = Delivery.objects.order_by("pk")
    now = timezone.now()
    Delivery.objects.filter(pk=old.pk).update(created_at=now - timedelta(31))
    Delivery.objects.filter(pk=stuck.pk).update(state="waiting", due_at=now - timedelta(5))
    decide(admin)
    assert not Delivery.objects.filter(pk=old.pk).exists()
    assert (fresh(stuck).state, fresh(recent).state) == ("failed", "delivered")
    deliveries.forget([recent.request_key])
    assert Delivery.objects.count() == 2


def test_an_admin_adds_edits_and_removes_an_endpoint(admin, receiver, client):
    client.force_login(admin)
    fields = {"name": "Bot", "format": "standard", "url": receiver.url, "events": DECISIONS}
    added = client.post("/settings/webhooks/", fields)
    endpoint = Endpoint.objects.get()
    home = endpoint.get_absolute_url()
    assert endpoint.secret in added.text
    assert not any(endpoint.secret in client.get(page).text for page in (home, f"{home}edit/"))
    rotated = client.post(f"{home}rotate/")
    assert fresh(endpoint).secret in rotated.text and endpoint.secret not in rotated.text
    client.post(f"{home}edit/", {"name": "Bot", "events": ["decision.made"]})
    assert (fresh(endpoint).enabled, fresh(endpoint).url) == (False, receiver.url)
    assert client.post(f"{home}test/").status_code == 409
    client.post(f"{home}remove/")
    run_jobs()
    assert not Endpoint.objects.exists()


def test_pages_take_a_fixed_number_of_queries(admin, add, client, django_assert_num_queries):
    endpoint = add()
    add()
    decide(admin, 3)
    client.force_login(admin)
    for page, count in (("/settings/webhooks/", 5), (endpoint.get_absolute_url(), 6)):
        with django_assert_num_queries(count):
            client.get(page)


def test_only_admins_manage_webhooks(owner, add, client):
    endpoint = add()
    client.force_login(owner)
    assert client.get(endpoint.get_absolute_url()).status_code == 403
    with pytest.raises(PermissionDenied):
        endpoints.rotate_secret(endpoint, owner)
