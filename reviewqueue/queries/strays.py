"""Records that are kept without being stored: those refused, and the rows of waiting files."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from citations.formats import FormatError, Options, unparsed
from citations.formats.fields import ERROR_KEY, TEXT_KEY
from citations.formats.items import Item
from reviewqueue import keys
from reviewqueue.models import Upload
from reviewqueue.queries.intake import UploadStream, upload_options
from reviewqueue.queries.paging import pages


@dataclass(frozen=True)
class Stray:
    """With neither a `refusal_id` nor a `row`, it is a whole file that cannot be read."""

    upload: Upload
    place: str = ""
    refusal_id: int | None = None
    row: int | None = None  # Its index in the waiting file.
    surface: str = ""  # This and the id are blank where the record has none that can be read.
    request_id: str = ""
    excerpt: str = ""

    def __str__(self) -> str:
        if self.is_file:
            return f"all of the waiting file {self.upload}, which cannot be read"
        kind = "refused record" if self.refusal_id else "waiting row"
        return f"the {kind} at {self.place} of {self.upload}"

    @property
    def is_file(self) -> bool:
        return self.refusal_id is None and self.row is None

    @property
    def key(self) -> str:
        """Return the key to choose it by. A row's key changes with its file, since rows move up."""
        return keys.digest(self.upload.pk, self.refusal_id or (self.upload.size, self.row))[:10]


def strays_in(uploads: QuerySet[Upload]) -> Iterator[tuple[Stray, Any]]:
    """Yield each refused or waiting row, with the record as it was sent."""
    for upload in uploads.select_related("user").order_by("pk"):
        options = upload_options(**upload.options)
        for page in pages(upload.refusals.exclude(line=b"")):
            for refusal in page:
                raw = json.loads(bytes(refusal.line))
                yield _stray(upload, raw, options, place=refusal.place, refusal_id=refusal.pk)
        if upload.state in (Upload.State.PREVIEW, Upload.State.RUNNING):
            try:
                for row, item in enumerate(rows_of(upload)):
                    yield _stray(upload, item.raw, options, place=item.place, row=row)
            except FormatError:
                yield Stray(upload), None


def rows_of(upload: Upload) -> Iterator[Item]:
    return unparsed.every_item(
        lambda: io.BufferedReader(UploadStream(upload)),
        upload.name,
        upload_options(**upload.options),
    )


def _stray(upload: Upload, raw: Any, options: Options, **where: Any) -> tuple[Stray, Any]:
    if isinstance(raw, dict) and ERROR_KEY in raw:
        del raw[ERROR_KEY]
        raw = raw.get(TEXT_KEY, raw)
    surface = unparsed.named(raw, "surface", options) or options.surface
    request_id = unparsed.named(raw, "request_id", options)
    return Stray(upload, surface=surface, request_id=request_id, **where), raw


def counts_of(strays: list[Stray]) -> dict[str, int]:
    return {
        "refused_records": sum(stray.refusal_id is not None for stray in strays),
        "waiting_rows": sum(stray.row is not None for stray in strays),
        "files": sum(stray.is_file for stray in strays),
    }
