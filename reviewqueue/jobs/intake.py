import io
from itertools import chain, islice

from django.conf import settings
from django.core.exceptions import PermissionDenied

from citations.formats import FormatError, Traces, read_records, read_traces
from reviewqueue.actions import intake, uploads
from reviewqueue.errors import ConflictError
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Upload
from reviewqueue.queries.intake import UploadStream, upload_options


def import_upload(upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id, state=Upload.State.RUNNING).first()
    if upload is None:
        return
    stream, held = UploadStream(upload), Traces(settings.LIMITS)
    try:
        options = upload_options(**upload.options)
        records = read_records(io.BufferedReader(stream), upload.name, options, held)
        items = chain(records, read_traces(held, options))
        for batch in intake.batches(islice(items, upload.records_read, None), options.columns):
            uploads.store_batch(upload, batch, stream.bytes_read)
    except ConflictError:
        raise WaitError(
            None
        ) from None  # Our lease is gone, so this leaves the job to its new worker.
    except (FormatError, PermissionDenied) as error:
        uploads.end(upload_id, str(error))
    else:
        uploads.end(upload_id, unanswered=held.unanswered_lines())


def abandon_upload(upload_id: int) -> None:
    uploads.end(upload_id, "The import failed several times. The server's log has the cause.")
