"""Files sent from the import page. They wait in the database until a job has read them."""

from collections.abc import Iterable, Mapping, Sequence
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from citations.formats import FormatError, Traces, refused_line
from citations.formats.items import Layout
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable
from reviewqueue.actions import history, intake, jobs
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import Event, Job, RefusedRecord, Upload, UploadPart, User
from reviewqueue.queries.intake import read_options
from reviewqueue.roles import Right

PART_BYTES = 1024 * 1024


def receive(file: "UploadedFile[bytes]", user: User) -> Upload:
    """Store a file in short transactions, since one long one would stall reviewers on SQLite."""
    user.require(Right.IMPORT)
    upload = Upload.objects.create(user=user, name=file.name or "upload", size=file.size or 0)
    try:
        keep_parts(upload, file)
    except Exception:
        upload.delete()
        raise
    return upload


def receive_together(files: "Sequence[UploadedFile[bytes]]", user: User) -> Upload:
    """Keep several files as one upload. They hold spans, and a trace may be spread over them."""
    held, options = Traces(settings.LIMITS), read_options()
    for file in files:
        try:
            other = next(items_of(file, file.name or "", Layout(), options, held), None)
        except FormatError as error:
            raise RefusedError(f"{file.name}: {error}") from None
        if other:
            why = other.error or "Only files of spans can be sent together. Upload it alone."
            raise RefusedError(f"{file.name}, {other.place}: {why}")
    with TemporaryFile() as joined:
        joined.writelines(held.lines())
        size, name = joined.tell(), f"{files[0].name} and {len(files) - 1} more"
        joined.seek(0)
        return receive(UploadedFile(joined, name, size=size), user)


def keep_parts(upload: Upload, file: Readable) -> None:
    for index, data in enumerate(iter(lambda: file.read(PART_BYTES), b"")):
        UploadPart.objects.create(upload=upload, index=index, data=data)


def keep_choices(
    upload: Upload, user: User, options: Mapping[str, Any], headers: Iterable[str]
) -> None:
    """Save the preview's choices, for a reload and for a corrected copy of the file."""
    user.require(Right.IMPORT)
    waiting = Upload.objects.filter(pk=upload.pk, state=Upload.State.PREVIEW)
    waiting.update(options=dict(options), headers=sorted(headers))


@transaction.atomic
def start(upload: Upload, user: User, options: Mapping[str, Any]) -> None:
    user.require(Right.IMPORT)
    waiting = Upload.objects.filter(pk=upload.pk, state=Upload.State.PREVIEW)
    if waiting.update(state=Upload.State.RUNNING, options=dict(options)):
        jobs.enqueue("upload", Job.Lane.INTAKE, {"upload_id": upload.pk})
        history.log(Event.Topic.IMPORTS, f"Imported the file {upload.name}", user)


@transaction.atomic
def discard(upload: Upload, user: User) -> None:
    user.require(Right.IMPORT)
    if not Upload.objects.filter(pk=upload.pk).exclude(state=Upload.State.RUNNING).delete()[0]:
        raise ConflictError("This file is being imported, so it cannot be removed yet.")


@transaction.atomic
def store_batch(upload: Upload, batch: intake.Batch, bytes_read: int) -> None:
    """Records and progress are saved together, so a restart neither loses nor recounts one."""
    # Surfaces are locked before the upload, as in an erasure. A conflict rolls the batch back.
    tally = intake.store(batch, upload.user)
    current = Upload.objects.select_for_update().get(pk=upload.pk)
    if current.records_read != upload.records_read:
        raise ConflictError("Another worker has taken this upload over.")
    RefusedRecord.objects.bulk_create(
        RefusedRecord(
            upload=upload,
            place=refusal.place,
            message=refusal.message,
            line=refused_line(refusal.place, refusal.field, refusal.message, refusal.raw),
        )
        for refusal in tally.refusals
    )
    upload.added += tally.added
    upload.duplicates += tally.duplicates
    upload.refused += tally.refused
    upload.surfaces = sorted({*upload.surfaces, *tally.surfaces})
    upload.own_reasons = sorted({*upload.own_reasons, *tally.own_reasons})
    signs = SurfaceSigns.from_json(current.signs)  # An erasure may have taken an example.
    signs.include(tally.signs)
    upload.signs = signs.as_json()
    upload.bytes_read = bytes_read
    upload.save()


@transaction.atomic
def end(upload_id: int, error: str = "", unanswered: Sequence[str] = ()) -> None:
    running = Upload.objects.filter(pk=upload_id, state=Upload.State.RUNNING)
    state = Upload.State.FAILED if error else Upload.State.DONE
    running.update(state=state, error=error, unanswered=list(unanswered))
    UploadPart.objects.filter(upload=upload_id).delete()
