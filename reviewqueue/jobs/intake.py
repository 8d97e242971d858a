import io
from itertools import islice

from django.core.exceptions import PermissionDenied

from citations.formats import FormatError, read_records
from reviewqueue.actions import intake, uploads
from reviewqueue.errors import ConflictError
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Upload
from reviewqueue.queries.intake import UploadStream, upload_options


def import_upload(upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id, state=Upload.State.RUNNING).first()
    if upload is None:
        return
    stream = UploadStream(upload)
    try:
        options = upload_options(**upload.options)
        items = read_records(io.BufferedReader(stream), upload.name, options)
        for batch in intake.batches(islice(items, upload.records_read, None), options.columns):
            uploads.store_batch(upload, batch, stream.bytes_read)
    except ConflictError:
        raise WaitError(
            None
        ) from None  # Our lease is gone, so this leaves the job to its new worker.
    except (FormatError, PermissionDenied) as error:
        uploads.end(upload_id, str(error))
    else:
        uploads.end(upload_id)


def abandon_upload(upload_id: int) -> None:
    uploads.end(upload_id, "The import failed several times. The server's log has the cause.")
