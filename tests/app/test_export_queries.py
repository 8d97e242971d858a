"""An export's queries do not grow with its rows, and it holds few texts at a time."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewqueue.actions.exports import export
from reviewqueue.models import Answer
from reviewqueue.queries import evidence
from tests.making import accept, answer, failure, queued


def exported(what):
    with CaptureQueriesContext(connection) as queries:
        rows = b"".join(export(what, "jsonl", None)).splitlines()
    return list(map(json.loads, rows)), len(queries)


def add_entries(numbers, reviewer):
    """Each has a prompt and a passage of its own, and half of them are decided."""
    for n in numbers:
        logged = [answer("It takes 999 days [1].", [f"It takes {n} days{end}"]) for end in ".!"]
        failed = [failure(passage=f"Passage {n}{end}", prompt=f"Prompt {n}{end}") for end in ".!"]
        for entry in queued(*logged, *failed)[::2]:
            accept(entry, reviewer)


@pytest.mark.parametrize("what", ["queue", "regressions", "decisions", "samples"])
def test_more_rows_take_no_more_queries(what, reviewer):
    add_entries(range(1), reviewer)
    few, queries = exported(what)
    add_entries(range(1, 5), reviewer)
    many, more_queries = exported(what)
    assert (len(few), len(many), more_queries) == (2, 10, queries)


@pytest.mark.parametrize("what", ["queue", "regressions"])
def test_large_texts_are_read_a_few_at_a_time(what, reviewer, monkeypatch):
    add_entries(range(3), reviewer)
    rows, queries = exported(what)
    monkeypatch.setattr(evidence, "_BYTES_AT_ONCE", 150)
    same_rows, more_queries = exported(what)
    assert same_rows == rows
    assert more_queries > queries
    prompts = {stored.request_id: stored.prompt.text for stored in Answer.objects.all()}
    assert all(row.get("record", row)["prompt"] == prompts[row["request_id"]] for row in rows)
