"""Finding what an erasure has to reach."""

import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from citations.formats import FormatError, read_records
from reviewqueue import keys
from reviewqueue.models import Answer, Content, RefusedRecord, Surface, Upload
from reviewqueue.queries.intake import UploadStream, upload_options
from reviewqueue.queries.paging import pages


@dataclass(frozen=True)
class Copies:
    """Where one request's text is. A file has no surface until it is read, so any file counts."""

    request_id: str
    answers: list[Answer]
    refusals: list[int]
    uploads: list[Upload]

    def __bool__(self) -> bool:
        return bool(self.answers or self.refusals or self.uploads)

    @property
    def surfaces(self) -> list[Surface]:
        return list(dict.fromkeys(answer.surface for answer in self.answers))

    @property
    def counts(self) -> dict[str, int]:
        return {
            "records": len(self.answers),
            "refused_records": len(self.refusals),
            "files": len(self.uploads),
        }

    def __str__(self) -> str:
        return ", ".join(
            f"{count:,} {(name if count > 1 else name[:-1]).replace('_', ' ')}"
            for name, count in self.counts.items()
            if count
        )


def copies_of(request_id: str, surface: Surface | None = None) -> Copies:
    """With no `surface`, on all of them."""
    surface_ids = [surface.pk] if surface else Surface.objects.values_list("pk", flat=True)
    stored = Answer.objects.filter(
        request_key__in=[keys.request_key(pk, request_id) for pk in surface_ids]
    )
    # A record that was never understood has no fields, so the id is looked for as a word.
    word = re.escape(json.dumps(request_id, ensure_ascii=False)[1:-1])
    named = re.compile(rf"(?:(?<![\w-])|(?<=\\[nrt])){word}(?![\w-])")
    return Copies(
        request_id,
        list(stored.select_related("surface").order_by("pk")),
        list(_refusals_naming(named)),
        [upload for upload in unread_uploads() if _may_name(upload, named)],
    )


def unread_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(state__in=(Upload.State.PREVIEW, Upload.State.RUNNING))


def _refusals_naming(named: re.Pattern[str]) -> Iterator[int]:
    for page in pages(RefusedRecord.objects.exclude(line=b"")):
        yield from (one.pk for one in page if _names(json.loads(bytes(one.line)), named))


def _may_name(upload: Upload, named: re.Pattern[str]) -> bool:
    stream = io.BufferedReader(UploadStream(upload))
    try:
        records = read_records(stream, upload.name, upload_options(**upload.options))
        return any(_names(record.raw, named) for record in records)
    except FormatError:
        return True


def _names(raw: object, named: re.Pattern[str]) -> bool:
    return bool(named.search(json.dumps(raw, ensure_ascii=False, default=str)))


def unused(content_ids: Collection[int]) -> QuerySet[Content]:
    """Those that no row of any table points at."""
    contents = Content.objects.filter(pk__in=content_ids)
    for field in Content._meta.get_fields(include_hidden=True):
        if field.one_to_many:
            users = field.related_model._base_manager  # type: ignore[union-attr]
            contents = contents.filter(
                ~Exists(users.filter(**{field.remote_field.name: OuterRef("pk")}))  # type: ignore[union-attr]
            )
    return contents


def kept_since(days: int) -> datetime:
    """A midnight, so that retention has work, and a line in the log, about once a day."""
    day = timezone.localdate() - timedelta(days=days)
    return timezone.make_aware(datetime.combine(day, time.min))


def expired(surface: Surface, since: datetime) -> QuerySet[Answer]:
    misdated = Q(given_at__gt=timezone.now(), received_at__lt=since)
    return surface.answers.filter(Q(given_at__lt=since) | misdated, erased_at=None)
