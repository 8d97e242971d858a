"""Records, users and queues for tests, made through the product's own actions."""

import io
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection
from django.test import Client

from citations.formats import read_records
from reviewqueue.actions import accounts, decisions, intake, surfaces
from reviewqueue.choices import Choice, NewCause
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Entry, Job, Outcome, Surface
from reviewqueue.queries.intake import read_options

PASSWORD = "correct horse battery"
REFUNDS = "Refunds are paid within 30 days of the return arriving at our warehouse."
SHIPPING = "Orders above 50 euros ship free to every country in the union."
WARRANTY = "The warranty covers the frame for ten years and the motor for two."

_numbers = itertools.count(1)


def make_user(role, name=None, limited_to=()):
    limit = [surfaces.ensure(surface) for surface in limited_to]
    return accounts.add_user(name or role, role, None, password=PASSWORD, surfaces=limit)


def make_surface(name="shop", **policy):
    Surface.objects.update_or_create(name=name, defaults=policy)
    return Surface.objects.get(name=name)


def failure(**fields):
    """A failure record, new each time. A field set to None is left out."""
    number = next(_numbers)
    record = {
        "request_id": f"request-{number}",
        "surface": "shop",
        "claim": "Refunds are paid within 30 days, in cash.",
        "chunk_id": "kb-1",
        "passage": REFUNDS,
        "provenance": "pass",
        "support": "partial",
        "judge": "outside-judge",
        "judge_answer": "partial",
    }
    return {name: value for name, value in (record | fields).items() if value is not None}


def distinct(**fields):
    """A failure record that is no repeat of any other."""
    return failure(**{"claim": f"Refunds are paid in cash at desk {next(_numbers)}."} | fields)


def answer(text="Refunds are paid within 30 days [1].", chunks=(REFUNDS, SHIPPING), **fields):
    """A logged answer whose prompt holds every chunk: `[1]` is kb-1, and so on."""
    chunks = [
        {"chunk_id": f"kb-{n}", "marker": str(n)} | (c if isinstance(c, dict) else {"text": c})
        for n, c in enumerate(chunks, 1)
    ]
    sources = "\n\n".join(f"[{chunk['marker']}] {chunk['text']}" for chunk in chunks)
    record = {
        "request_id": f"request-{next(_numbers)}",
        "surface": "shop",
        "question": "What are the terms?",
        "prompt": f"Answer from the sources.\n\n{sources}\n\nQuestion: What are the terms?",
        "chunks": chunks,
        "answer": text,
    }
    return {name: value for name, value in (record | fields).items() if value is not None}


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def send(*records, user=None):
    """Import the records, and return the totals with the refusals."""
    total = intake.Tally()
    for tally in intake.take_in(
        read_records(io.BytesIO(lines(*records)), "", read_options()), user
    ):
        total.include(tally)
        total.refusals += tally.refusals
    return total


def queued(*records):
    """Import the records, which must all be new, run the jobs, and return the entries opened."""
    last = Entry.objects.order_by("pk").last()
    total = send(*records)
    assert total.added == len(records), total
    run_jobs()
    return list(Entry.objects.filter(pk__gt=last.pk if last else 0).order_by("pk"))


def run_jobs():
    """Run every due job here. One that fails, fails the test."""
    while any(run_next(lane) for lane in Job.Lane):
        pass
    assert not Job.objects.exclude(error="").exists(), "a job raised; see the captured log"


def accept(entry, user, **more):
    return decisions.decide(entry, user, Choice(Outcome.ACCEPT, **more))


def repair(entry, user, how="drop", **more):
    return decisions.decide(entry, user, Choice(Outcome.REPAIR, repair=how, **more))


def escalate(entry, user, cause="Chunks end mid-sentence", **more):
    cause = NewCause(cause, "chunking") if isinstance(cause, str) else cause.pk
    return decisions.decide(entry, user, Choice(Outcome.ESCALATE, cause=cause, **more))


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def at_once(work, inputs):
    """`work(input)` for each input, in threads that start together, each on its own connection."""
    start = Barrier(len(inputs))

    def run(one):
        try:
            start.wait()
            return work(one)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(inputs)) as pool:
        return list(pool.map(run, inputs))


class Api:
    def __init__(self, user, **token):
        self.token = accounts.add_token(user, None, **token)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query)

    def post(self, path, body=None, content_type="application/json"):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.client.generic("POST", f"/api/v1{path}", data, content_type)
