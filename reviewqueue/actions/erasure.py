"""Erasing a request's text from every copy. Rows, ids, dates and results stay, and so do counts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from citations.records import Kind
from reviewqueue import locks
from reviewqueue.actions import (
    deliveries,
    entries,
    history,
    jobs,
    reports,
    second_looks,
    strays,
    traces,
)
from reviewqueue.actions.strays import ERASED
from reviewqueue.errors import ConflictError
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import (
    Answer,
    Chunk,
    Citation,
    Claim,
    Comment,
    Decision,
    Entry,
    Event,
    Feedback,
    Job,
    Judgement,
    Sample,
    SecondLook,
    Skip,
    Trace,
    Upload,
    User,
    Verdict,
)
from reviewqueue.queries import feedback
from reviewqueue.queries.erasure import Copies, unused
from reviewqueue.queries.standing import standings_of
from reviewqueue.roles import Right

LOG_JOB = "empty_write_ahead_log"
_CONTENTS_AT_ONCE = 5_000
_LOG_PATIENCE_MS = 100  # Every writer waits for as long as emptying the log does.


def erase(copies: Copies, admin: User | None) -> None:
    """Erase a request's text wherever it was found.

    `admin` is None on the command line. Erasing again takes the notes written since.
    """
    if admin:
        admin.require(Right.ADMINISTER)
    for stray in copies.strays:
        if stray.upload.state == Upload.State.RUNNING:
            raise ConflictError(
                f"Nothing was erased: the file {stray.upload} is being imported, and holds "
                "this request. Try again when that has ended."
            )
    strays.remove(copies.strays)
    if copies.traces:
        traces.erase(Trace.objects.filter(pk__in=[trace.pk for trace in copies.traces]))
        read_meanwhile = Answer.objects.filter(
            pk__in=Trace.objects.filter(pk__in=[it.pk for it in copies.traces]).values("answer")
        )
        copies = replace(copies, answers=[*copies.answers, *read_meanwhile])
    with transaction.atomic():
        surfaces = copies.surfaces
        Feedback.objects.filter(pk__in=[one.pk for one in copies.feedback]).delete()
        blank_requests((one.pk for one in surfaces), {one.request_key for one in copies.answers})
        where = f" on {', '.join(map(str, surfaces))}" if surfaces else ""
        summary = f"Erased the request {copies.request_id}{where}: {copies}"
        only = surfaces[0] if len(surfaces) == 1 else None
        history.log(Event.Topic.ERASURE, summary, admin, surface=only)
    empty_write_ahead_log()


def empty_write_ahead_log() -> None:
    """Empty SQLite's log, now or in a job, since it keeps earlier versions of pages with their
    text.
    """
    if not try_emptying_log() and not Job.objects.filter(kind=LOG_JOB, lease=None).exists():
        jobs.enqueue(LOG_JOB, Job.Lane.INTAKE, {})


def try_emptying_log() -> bool:
    """Try to empty SQLite's log.

    Return False while a long read, such as a backup, still needs it.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    with connection.cursor() as cursor:
        cursor.execute(
            "PRAGMA wal_checkpoint(PASSIVE)"
        )  # This does the copying, and blocks nobody.
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_LOG_PATIENCE_MS}")
        try:
            was_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not was_busy


@transaction.atomic
def blank_requests(surface_ids: Iterable[int], request_keys: Collection[int]) -> None:
    locks.lock_intake(surface_ids)
    locks.lock_requests(request_keys)
    answers = Answer.objects.filter(request_key__in=request_keys)
    ids = list(answers.values_list("pk", flat=True))
    answers.filter(erased_at=None).update(erased_at=timezone.now())
    released = list(_blank_records(ids) | _blank_results(ids))
    for start in range(0, len(released), _CONTENTS_AT_ONCE):
        unused(released[start : start + _CONTENTS_AT_ONCE]).update(sha256="", data=b"", size=0)
    entries.close_erased(Entry.objects.filter(request_key__in=request_keys))
    deliveries.forget(request_keys)
    _forget_examples(answers)
    _forget_feedback(answers)
    # The only job that carries text. The others find their answer erased, and end.
    rechecks = Job.objects.filter(kind="recheck").values_list("pk", "arguments")
    Job.objects.filter(pk__in=[pk for pk, about in rechecks if about["answer_id"] in ids]).delete()
    logged = answers.filter(kind=Kind.ANSWER).values_list("pk", flat=True)
    reports.recount(standings_of(logged))  # Verdicts that were pending will not come now.


def _forget_feedback(answers: QuerySet[Answer]) -> None:
    erased = set(answers.values_list("surface", "request_id"))
    given = feedback.on_requests(request_id for _, request_id in erased)
    ids = [one.pk for one in given if (one.surface_id, one.request_id) in erased]
    Feedback.objects.filter(pk__in=ids).delete()


def _forget_examples(answers: QuerySet[Answer]) -> None:
    """Remove erased answers from the examples of uploads.

    An upload's result quotes answers that seem to be misread.
    """
    request_ids = defaultdict(set)
    for surface, request_id in answers.values_list("surface__name", "request_id"):
        request_ids[surface].add(request_id)
    for upload in Upload.objects.exclude(signs={}).select_for_update().order_by("pk").only("signs"):
        signs = SurfaceSigns.from_json(upload.signs)
        if sum(signs.forget(surface, ids) for surface, ids in request_ids.items()):
            Upload.objects.filter(pk=upload.pk).update(signs=signs.as_json())


def _blank_records(ids: list[int]) -> set[int]:
    _blank(Claim.objects.filter(answer__in=ids), "verification_status", text=ERASED, span=None)
    return {
        *_blank(
            Answer.objects.filter(pk__in=ids),
            *("question", "prompt_url", "fingerprint", "normalised_sha256"),
            text=ERASED,
            metadata={},
            context_span=None,
            session_key=None,
            contents=["prompt"],
        ),
        *_blank(
            Chunk.objects.filter(answer__in=ids),
            *("title", "url", "document_version", "locator", "sha256", "retrieved_at", "label"),
            contents=["content"],
        ),
        *_blank(
            Citation.objects.filter(claim__answer__in=ids),
            "heading",
            quote=None,
            written={},
            contents=["passage"],
        ),
    }


def _blank_results(ids: list[int]) -> set[int]:
    _blank(Entry.objects.filter(answer__in=ids), "suspect_detail", excerpt=ERASED)
    _blank(Skip.objects.filter(entry__answer__in=ids), "note")
    _blank(Comment.objects.filter(entry__answer__in=ids), "text")
    looks = SecondLook.objects.filter(entry__answer__in=ids)
    second_looks.withdraw(looks)
    _blank(looks, "note")
    decisions = Decision.objects.filter(entry__answer__in=ids)
    released = {
        *_blank(Verdict.objects.filter(answer__in=ids), "detail", facts={}, contents=["reply"]),
        *_blank(_judgements(ids), "pair_key", "detail", contents=["sent", "reply"]),
        *_blank(decisions, "note", "new_claim", "new_source", contents=["new_passage"]),
    }
    for samples in (Q(citation__claim__answer__in=ids), Q(decision__in=decisions)):
        released |= _blank(Sample.objects.filter(samples), claim=ERASED, contents=["passage"])
    return released


def _judgements(ids: list[int]) -> QuerySet[Judgement]:
    """Answers with the same claim and passage share a judgement, which goes with the last."""
    asked = Judgement.objects.filter(answer__in=ids).values("pk")
    used = Verdict.objects.filter(answer__in=ids).values("judgement")
    kept = Verdict.objects.filter(judgement=OuterRef("pk"), answer__erased_at=None)
    return Judgement.objects.filter(
        ~Exists(kept), pk__in=asked.union(used), answer__erased_at__isnull=False
    )


def _blank(
    rows: QuerySet[Any], *texts: str, contents: Collection[str] = (), **values: Any
) -> set[int]:
    """Empty the `texts`, set the `values`, and return the `contents` that the rows let go of."""
    held = {pk for row in rows.values_list(*contents) for pk in row if pk} if contents else set()
    rows.update(**dict.fromkeys(texts, ""), **dict.fromkeys(contents), **values)
    return held
