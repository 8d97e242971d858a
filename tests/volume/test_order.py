"""The priority order, and the draws that keep the report true under it."""

from random import Random

import pytest

from reviewqueue.actions import holds, ordering, surfaces
from reviewqueue.models import Decision, Job, Surface
from reviewqueue.queries.filters import EntryFilter
from tests.judges.endpoint import Say
from tests.making import accept, answer, distinct, failure, make_surface, queued
from tests.volume.traffic import arrive, read

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("first_ids")]


def handed_out(client, **body):
    ids = []
    while (reply := client.post("/queue/next", body)).status_code == 200:
        ids.append(reply.json()["id"])
        client.post(f"/entries/{ids[-1]}/decision", {"outcome": "accept", "with_repeats": True})
    return ids


def test_held_answers_then_high_stakes_then_complaints_then_repeats(api, reviewer, judge):
    make_surface("bank", high_stakes=True)
    make_surface("clinic", mode="enforce")
    alone, repeat, repeat_too, complained, stakes, holding = queued(
        distinct(created_at="2026-01-01"),
        *(failure(), failure()),
        distinct(feedback="down"),
        distinct(surface="bank"),
        answer("Refunds are paid within 45 days [1].", surface="clinic"),
    )
    first, second, third, fourth, last = handed_out(api(reviewer), order="priority")
    assert [first, second, third, last] == [holding.pk, stakes.pk, complained.pk, alone.pk]
    assert fourth in (repeat.pk, repeat_too.pk)


@pytest.mark.parametrize(("body", "days"), [({}, [0, 1, 2]), ({"order": "newest"}, [2, 1, 0])])
def test_the_api_goes_by_age_unless_asked(api, reviewer, body, days):
    entries = queued(
        *(distinct(created_at=f"2026-01-0{n}", feedback="down" * (n == 2)) for n in (1, 2, 3))
    )
    assert api(reviewer).post("/queue/next", {"order": "best"}).status_code == 422
    assert handed_out(api(reviewer), **body) == [entries[day].pk for day in days]


def test_a_change_of_stakes_moves_stored_entries(admin):
    _, later = queued(distinct(created_at="2026-01-01"), distinct(surface="bank"))
    surfaces.set_policy("bank", admin, {"high_stakes": True})
    assert holds.take_next(admin, EntryFilter(), "priority") == later


def test_before_any_decision_our_own_judges_score_leads(reviewer, judge):
    chances = {"one": 0.4, "two": 0.05, "six": 0.2}
    judge.script = lambda pair: Say(
        "no", chances={"no": 0.5, "yes": chances.get(pair.claim.split()[0].lower(), 0.1)}
    )
    queued(*(answer(f"{word.title()} refunds are paid in cash [1].") for word in chances))
    scores = []
    while entry := holds.take_next(reviewer, EntryFilter(reason="no_support"), "priority"):
        scores.append(entry.score)
        accept(entry, reviewer)
    assert scores == pytest.approx([0.05, 0.2, 0.4])


@pytest.mark.parametrize("scale", [lambda x: x, lambda x: -x / 100, lambda x: 1.3**x])
@pytest.mark.slow
def test_sixty_decisions_teach_it_any_scale_and_direction(reviewer, scale):
    chance = Random(1)
    arrive(chance, 600, 0.3, lambda is_real: scale(chance.gauss(30 if is_real else 60, 10)))
    read(reviewer, 60, "oldest")
    assert sum(read(reviewer, 100, "priority")) >= 75
    drawn = Decision.objects.exclude(draw_probability=None)
    assert drawn.count() == 10 and all(0 < one.draw_probability < 1 for one in drawn)


@pytest.mark.slow
def test_with_a_score_that_is_noise_it_does_no_worse_than_age(reviewer):
    found = 0
    for seed in range(5):
        chance, place = Random(seed), {"surface": f"shop-{seed}"}
        arrive(chance, 500, 0.3, lambda _, chance=chance: chance.random(), **place)
        read(reviewer, 60, "oldest", **place)
        found += sum(read(reviewer, 100, "priority", **place))
    assert found >= 150 - 2 * 10  # By age: 150 of 500, with a standard deviation of 10.


def test_a_fit_is_owed_after_every_fifty_decisions(reviewer):
    entries = queued(*(distinct() for _ in range(51)))
    for entry in entries[:49]:
        accept(entry, reviewer)
    assert not Job.objects.filter(kind=ordering.JOB).exists()
    for entry in entries[49:]:
        accept(entry, reviewer)
    assert Job.objects.filter(kind=ordering.JOB).count() == 1
    assert Surface.objects.get().fitted_up_to == Decision.objects.order_by("pk")[49].pk


def test_nothing_tells_a_reviewer_the_chance_or_that_an_entry_was_drawn(client, api, reviewer):
    arrive(Random(2), 30, 0.3)
    read(reviewer, 9, "priority")
    entry = holds.take_next(reviewer, EntryFilter(), "priority")
    assert entry.handed_by == "drawn"
    client.force_login(reviewer)
    said = (
        client.get(entry.get_absolute_url()).text + api(reviewer).get(f"/entries/{entry.pk}").text
    )
    assert not any(word in said.lower() for word in ("drawn", "random", "expected", "chance"))
