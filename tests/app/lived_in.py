"""A surface that has been through everything, with one word planted in all of its text."""

import zlib
from contextlib import contextmanager, suppress
from ipaddress import ip_network

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from citations.records import Feedback, Rating
from citations.verdicts import Support
from reviewqueue.actions import (
    assignments,
    blind_audits,
    comments,
    comparisons,
    endpoints,
    feedback,
    second_looks,
    undo,
    uploads,
)
from reviewqueue.models import Entry, User
from reviewqueue.models.webhooks import EventType
from tests.judges.audit_replies import finding, report, uncited
from tests.making import (
    accept,
    answer,
    escalate,
    failure,
    lines,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
)
from tests.receiver import Receiver


@contextmanager
def webhook(admin, settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with Receiver() as receiver:
        yield endpoints.add(admin, name="Pipeline", url=receiver.url, events=EventType.values)


def logged(word, **fields):
    """Its claims pass, fail support, numbers and provenance, and go uncited."""
    about = {name: f"{word} {name}" for name in ("title", "locator", "document_version")}
    chunks = [
        {"text": f"The {word} {thing} is blue.", "url": f"https://example.com/{word}", **about}
        for thing in ("door", "roof")
    ]
    claims = [
        (f"The {word} door is blue.", {"chunk_id": "kb-1", "quote": f"{word} door"}),
        (f"The {word} door is wrong.", {"chunk_id": "kb-1"}),
        (f"The {word} roof is wrong.", {"chunk_id": "kb-2"}),
        (f"The {word} gate is wrong.", {"chunk_id": "kb-2"}),
        (f"The {word} roof has 918273 tiles.", {"chunk_id": "kb-2"}),
        (f"The {word} roof is red.", {"chunk_id": "kb-2", "quote": f"{word} roof is red", **about}),
        (f"The {word} house is old.", None),
    ]
    return answer(
        " ".join(text for text, _ in claims),
        chunks,
        claims=[{"claim_text": text, "citations": [to] if to else []} for text, to in claims],
        question=f"What colour is {word}?",
        prompt_url=f"https://example.com/prompts/{word}",
        metadata={word: word},
        **fields,
    )


def failed(word, claim, **fields):
    text = {"passage": f"The {word} passage.", "judge_answer": f"partial, {word}"}
    return failure(claim=f"The {word} {claim}.", prompt=f"Ask {word}.", **text | fields)


def upload(user, *records, start=True):
    sent = uploads.receive(SimpleUploadedFile("records.jsonl", lines(*records)), user)
    if start:
        uploads.start(sent, user, {})
    return sent


def live_through(request_id, surface, word, admin, judge):
    """One request with every kind of verdict, decision and sample. Returns its entries."""
    sound = [finding(f"S{n}.1", reason=f"{word} fits") for n in range(1, 7)]
    loose = uncited(text=f"{word} is old", reason=f"No {word}")
    audit = report(*sound, uncited_claims=[loose], summary=f"{word} is fine")
    judge.script = lambda pair: (
        f"<think>{word}</think>{'no' if 'wrong' in pair.claim else 'yes'}" if pair else audit
    )
    policy = make_surface(surface, audit_answers=True, queue_uncited=True)
    ids = {"request_id": request_id, "surface": surface}
    entries = queued(
        logged(word, **ids),
        failed(word, "door is wrong", **ids),  # The twin of a logged claim.
        failed(word, "wall", **ids),
        failed(word, "path", **ids),
    )
    by_claim = {entry.excerpt.removeprefix(f"The {word} "): entry for entry in entries}
    feedback.give(request_id, Feedback(Rating.DOWN, f"Wrong about {word}"), admin, policy)
    note = {"note": f"About {word}"}
    undo.undo(accept(by_claim["door is wrong."], admin, **note), admin)
    repair(by_claim["door is wrong."], admin, "narrow", claim=f"The {word} door.", **note)
    repair(by_claim["roof is wrong."], admin, "replace", passage=f"New {word}.", source=word)
    repair(by_claim["gate is wrong."], admin, "drop")
    accept(by_claim["roof is red."], admin, **note)
    accept(by_claim["house is old."], admin, **note)
    escalated = escalate(by_claim["wall."], admin, f"Trouble on {surface}", **note)
    name = f"colleague-{policy.pk}"
    colleague = User.objects.filter(username=name).first() or make_user("reviewer", name, [surface])
    second_looks.dispute(escalated, colleague, f"Not about {word}")
    comments.add(by_claim["path."], admin, f"@{name}, is {word} right?")
    assignments.assign(
        Entry.objects.filter(pk=by_claim["path."].pk), colleague, admin, f"Why {word}?"
    )
    upload(admin, failed(word, "row", support=word, **ids))
    upload(admin, failed(word, "file", **ids), start=False)
    run_jobs()
    for _ in range(3):
        blind_audits.label(blind_audits.take_next(policy, admin), admin, Support.YES)
    comparisons.try_judges(["openai:other"], policy, admin)
    run_jobs()
    return list(Entry.objects.filter(request_id=request_id, surface=policy).order_by("pk"))


def columns_holding(*words):
    """Read from every table that the database has, whichever app it belongs to."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f'SELECT * FROM "{table}"')
            names = [f"{table.removeprefix('reviewqueue_')}.{c[0]}" for c in cursor.description]
            for row in cursor.fetchall():
                cells = zip(names, map(_readable, row), strict=True)
                found |= {name for name, text in cells if any(word in text for word in words)}
    return found


def _readable(value):
    if not isinstance(value, bytes | memoryview):
        return value.lower() if isinstance(value, str) else ""
    with suppress(zlib.error):
        value = zlib.decompress(value)
    return bytes(value).decode(errors="replace").lower()
