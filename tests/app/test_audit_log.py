import pytest

from reviewqueue.actions import erasure, surfaces, undo
from reviewqueue.queries.erasure import copies_of
from tests.making import accept, failure, queued, repair


@pytest.fixture
def log(client, admin, reviewer):
    first, second = queued(failure(claim="Refunds are secret."), failure(request_id="r-7"))
    undo.undo(accept(first, reviewer, note="A private note."), reviewer)
    repair(second, admin)
    surfaces.set_policy("shop", admin, {"high_stakes": True})
    client.force_login(admin)
    b"".join(client.get("/export/queue.csv").streaming_content)
    erasure.erase(copies_of("r-7"), admin)
    return lambda **filters: client.get("/settings/log/", filters)


def lines_of(page):
    return [str(row) for _, row in page.context["rows"]]


def test_it_covers_decisions_settings_exports_and_erasure_newest_first(log):
    page = log()
    topics = [getattr(row, "topic", "decision") for _, row in page.context["rows"]]
    assert topics[:6] == ["erasure", "exports", "settings", *["decision"] * 3]
    assert "Undid a decision" in page.text
    assert "secret" not in page.text
    assert "private note" not in page.text


def test_it_filters_by_person_topic_request_and_day(log):
    assert len(lines_of(log(who="reviewer"))) == 2
    assert len(lines_of(log(topic="exports"))) == 1
    assert [line.split()[0] for line in lines_of(log(q="r-7"))] == ["Erased", "Repaired"]
    assert lines_of(log(until="2020-01-01")) == []
    assert log(since="yesterday").status_code == 422
