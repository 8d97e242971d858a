"""What is the same record, and what only looks like one."""

import io

import pytest

from citations.formats import CONTENT_TYPES, Limits, read_records
from reviewqueue import keys
from reviewqueue.actions import intake
from reviewqueue.actions.exports import export
from reviewqueue.exports import EXPORTS
from reviewqueue.models import Answer, Entry
from reviewqueue.queries.intake import read_options
from tests.app.lived_in import live_through
from tests.making import answer, failure, make_surface, queued, repair, send

pytestmark = pytest.mark.django_db


def import_export(what, file_format):
    data = io.BytesIO(b"".join(export(what, file_format, None)))
    total = intake.Tally()
    for tally in intake.take_in(read_records(data, "", read_options()), None):
        total.include(tally)
    return total.counts


@pytest.mark.parametrize("field", ["passage", "source_id"])
@pytest.mark.parametrize("chunk_id", [None, "1"])
def test_failures_that_differ_only_in_passage_or_source_are_each_kept(field, chunk_id):
    rows = [failure(request_id="r", chunk_id=chunk_id, **{field: f"Text {n}"}) for n in range(3)]
    assert send(*rows).counts == {"added": 3, "duplicates": 0, "refused": 0}
    assert send(*(row | {field: row[field].replace(" ", "\r\n")} for row in rows)).duplicates == 3
    assert Entry.objects.filter(state="open").count() == 3


def test_a_row_that_the_first_release_kept_is_a_duplicate_and_those_it_dropped_are_added():
    rows = [failure(request_id="r", chunk_id=None, passage=f"Text {n}") for n in range(3)]
    send(rows[1])
    Answer.objects.update(identity=keys.digest(rows[1]["claim"], "", ""))
    assert send(rows[1]).duplicates == 1
    assert send(*rows).counts == {"added": 2, "duplicates": 1, "refused": 0}


def test_an_answer_stored_before_there_was_a_limit_is_a_duplicate(settings):
    record = answer("It opened in 1999. " * 5)
    send(record)
    settings.LIMITS = Limits(claims=2)
    total = send(record, record | {"request_id": "new"})
    assert total.counts == {"added": 0, "duplicates": 1, "refused": 1}


@pytest.mark.slow
def test_no_export_adds_anything_in_any_format(admin, judge):
    live_through("lived", "shop", "zanzibar", admin, judge)
    make_surface("bank", audit_answers=True, queue_uncited=True)
    judge.script = lambda pair: "no" if pair else "Not a report."
    text = "=Refunds take 99 days [1].\r\nThey are paid in cash [2][7]. The shop opened in 1999."
    queued(answer(text, surface="bank"), answer(text, surface="bank", request_id=None))
    still_open = Entry.objects.filter(state="open")
    assert still_open.filter(claim=None) and still_open.filter(answer__kind="failure")
    for file_format in CONTENT_TYPES:
        counts = {what: import_export(what, file_format) for what in EXPORTS}
        assert counts.pop("queue") == {"added": 0, "duplicates": len(still_open), "refused": 0}
        assert all(one["refused"] and not one["added"] for one in counts.values()), counts


def test_a_checkers_own_row_number_is_not_taken_for_an_exported_entry(judge):
    judge.script = ["no"]
    [entry] = queued(answer(request_id="r"))
    row = failure(request_id="r", id=entry.pk, claim=entry.excerpt, passage="Another passage.")
    assert send(row).added == 1


def test_a_later_row_of_a_request_shares_its_turn_and_its_repairs(reviewer):
    first, dropped = queued(
        failure(request_id="r", claim="It is old.", created_at="2026-01-01"),
        failure(request_id="r", claim="It is red.", created_at="2026-01-02"),
    )
    repair(dropped, reviewer)
    [later] = queued(failure(request_id="r", claim="It is red.", chunk_id="kb-9"))
    assert (later.turn_at, later.state) == (first.turn_at, "repaired")
