"""Erasing refused records, and taking rows out of files that wait to be imported."""

from collections import defaultdict
from collections.abc import Sequence
from tempfile import TemporaryFile

from django.db import transaction

from citations.formats import FormatError, unparsed
from reviewqueue.actions import stepwise, uploads
from reviewqueue.errors import ConflictError
from reviewqueue.models import RefusedRecord, Upload
from reviewqueue.queries.strays import Stray, rows_of

ERASED = "[erased]"  # Stands in for claims and answers, so that every list and export says so.


def remove(strays: Sequence[Stray]) -> None:
    whole = {stray.upload for stray in strays if stray.is_file}
    rows: dict[Upload, set[int]] = defaultdict(set)
    for stray in strays:
        if stray.row is not None and stray.upload not in whole:
            rows[stray.upload].add(stray.row)
    for upload in whole:
        with transaction.atomic():
            _lock_unchanged(upload).delete()
    for upload, unwanted in rows.items():
        _rewrite(upload, unwanted)
    stepwise.write([stray.refusal_id for stray in strays if stray.refusal_id], _blank_refusals)


def _blank_refusals(ids: Sequence[int]) -> None:
    RefusedRecord.objects.filter(pk__in=ids).update(message=ERASED, line=b"")


def _rewrite(upload: Upload, unwanted: set[int]) -> None:
    """Remove rows from a waiting upload.

    The other rows are kept as JSON Lines, under the same headers.
    """
    with TemporaryFile() as kept:
        try:
            for row, item in enumerate(rows_of(upload)):
                if row not in unwanted:
                    kept.write(unparsed.item_line(item))
        except FormatError:
            # An import would stop at the same place, so the rest was never going to be stored.
            kept.write(unparsed.BROKE_OFF)
        with transaction.atomic():
            current = _lock_unchanged(upload)
            if not (size := kept.tell()):
                current.delete()
                return
            current.parts.all().delete()
            kept.seek(0)
            uploads.keep_parts(current, kept)
            current.size = size
            current.save(update_fields=["size"])


def _lock_unchanged(upload: Upload) -> Upload:
    as_found = Upload.objects.filter(pk=upload.pk, state=Upload.State.PREVIEW, size=upload.size)
    if current := as_found.select_for_update().first():
        return current
    raise ConflictError(
        f"The erasure stopped: the file {upload.name} is being imported, or has just changed. "
        "Try again when that has ended."
    )
