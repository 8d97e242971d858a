"""Setting aside, review times, and the sentence at the head of the queue."""

import pytest
from django.core import mail

from reviewqueue.actions import causes, erasure, holds, setting_aside, surfaces
from reviewqueue.models import Decision, Entry, Event, Notice, Sample
from reviewqueue.queries.erasure import copies_of
from reviewqueue.queries.filters import EntryFilter
from tests.app.confirming import confirm
from tests.making import accept, answer, distinct, fresh, make_surface, queued, repair, run_jobs

pytestmark = pytest.mark.django_db

WRONG = "Refunds are paid within 45 days [1]."


def pass_time(clock, **length):
    clock.skip(**length)
    run_jobs()


def test_old_entries_age_out_but_not_where_stakes_are_high_or_an_answer_waits(admin, clock, judge):
    make_surface("bank", high_stakes=True)
    make_surface("clinic", mode="enforce")
    for name in ("shop", "bank", "clinic"):
        surfaces.set_policy(name, admin, {"set_aside_after_days": 3})
    old = queued(*(answer(WRONG, surface=name) for name in ("shop", "bank", "clinic", "untold")))
    pass_time(clock, days=2)
    [new] = queued(distinct(created_at="2020-01-01"))
    pass_time(clock, days=1, minutes=1)
    assert [fresh(it).state for it in (*old, new)] == ["set_aside", "open", "open", "open", "open"]
    assert "for 3 days" in fresh(old[0]).set_aside_because
    setting_aside.reopen(old[0], admin)
    pass_time(clock, hours=1)
    assert fresh(old[0]).is_open


def test_it_is_no_decision_and_still_counts_for_a_cause(api, owner):
    [entry] = queued(answer(WRONG))
    client, path = api(owner), f"/answers/{entry.request_id}"
    before = client.get(path).json()["claims"][0]
    assert client.post("/queue/set-aside", {"filter": {"surface": "shop"}}).json() == {"changed": 1}
    after = client.get(path).json()["claims"][0]
    assert (after["status"], after["entries"]) == (before["status"], before["entries"])
    assert not Decision.objects.exists() and not Sample.objects.exists()
    [week] = client.get("/reports/weekly").json()
    assert (week["set_aside"], week["backlog"], week["repair_rate"]) == (1, 0, None)
    assert client.post("/queue/next").status_code == 204
    cause = causes.open_cause(owner, {"title": "Numbers"}, owner, [{"reason": entry.reason}])
    assert fresh(entry).cause == cause
    assert client.post("/queue/reopen", {"filter": {}}).json() == {"changed": 1}
    assert Event.objects.filter(topic="queue").count() == 2


def test_a_mistyped_filter_sets_nothing_aside(api, owner):
    [entry] = queued(distinct())
    reply = api(owner).post("/queue/set-aside", {"filter": {"surfaces": "bank"}})
    assert reply.status_code == 422 and "surfaces" in reply.text and fresh(entry).is_open


def test_the_page_confirms_the_count_and_leaves_what_a_colleague_holds(client, owner, reviewer):
    entries = queued(distinct(), distinct(), distinct())
    holds.hold(entries[0], reviewer)
    client.force_login(owner)
    asked = client.post("/entries/set-aside/?reason=partial_support", {"newest": entries[-1].pk})
    assert "Set 2 aside" in asked.text and not Entry.objects.filter(state="set_aside").exists()
    queued(distinct())
    assert "2 entries set aside" in confirm(client, asked).text


def test_a_verdict_a_dropped_claim_and_an_erasure_all_reach_it(admin, judge):
    judge.script = ["no"]
    first, second = queued(answer("Refunds are paid in cash [1][2]."))
    [erased] = queued(distinct())
    setting_aside.set_aside(Entry.objects.exclude(pk=first.pk), admin)
    repair(first, admin)
    erasure.erase(copies_of(erased.request_id), admin)
    assert [fresh(entry).state for entry in (second, erased)] == ["repaired", "erased"]


def test_overdue_entries_are_counted_come_first_and_are_told_of_once_a_day(
    client, api, admin, clock, settings
):
    settings.EMAIL_HOST = "mail.example"
    admin.email = "admin@example.com"
    admin.save()
    make_surface("bank", high_stakes=True)
    surfaces.set_policy("shop", admin, {"review_within_hours": 2})
    late, _ = queued(distinct(), distinct(surface="bank"))
    pass_time(clock, hours=3)
    queued(distinct())
    pass_time(clock, hours=1)
    assert [one["id"] for one in api(admin).get("/entries", overdue=True).json()["items"]] == [
        late.pk
    ]
    assert holds.take_next(admin, EntryFilter(), "priority") == late
    client.force_login(admin)
    assert "1 is overdue" in client.get("/queue/").text
    assert client.get(Notice.objects.get().get_absolute_url()).context["count"] == 1
    assert len(mail.outbox) == 1
    pass_time(clock, days=1)
    assert len(mail.outbox) == 2 and "2 entries of Partial support" in mail.outbox[1].subject


def test_the_queue_says_what_arrives_and_offers_settings_while_it_grows(client, admin, clock):
    client.force_login(admin)
    entries = queued(*(distinct() for _ in range(6)))
    accept(entries[0], admin)
    clock.skip(days=2)
    page = client.get("/queue/").text
    assert "about 3 entries arrive and 0.5 are cleared" in page and "To keep up" in page
    for entry in entries[1:]:
        accept(entry, admin)
    assert "To keep up" not in client.get("/queue/").text
