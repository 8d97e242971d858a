"""Uploads, and how to read what users send."""

import io
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from citations.formats import Options, Preview, preview
from reviewqueue.models import Upload, User


def read_options(**chosen: Any) -> Options:
    return Options(time_zone=timezone.get_default_timezone(), limits=settings.LIMITS, **chosen)


def uploads_of(user: User) -> QuerySet[Upload]:
    """A file may hold any surface's records, so only its sender sees it."""
    return Upload.objects.filter(user=user).order_by("-pk")


def upload_for(user: User, pk: int) -> Upload:
    return get_object_or_404(uploads_of(user), pk=pk)


class UploadStream(io.RawIOBase):
    """The uploaded file, fetched one part at a time."""

    def __init__(self, upload: Upload) -> None:
        self._parts = upload.parts.values_list("data", flat=True)
        self._next_index = 0
        self._part = io.BytesIO()
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._part.readinto(buffer)):
            self._part = io.BytesIO(self._parts.filter(index=self._next_index).first() or b"")
            self._next_index += 1
            size = self._part.readinto(buffer)
        self.bytes_read += size
        return size


def preview_of(upload: Upload, **chosen: Any) -> Preview:
    return preview(io.BufferedReader(UploadStream(upload)), upload.name, read_options(**chosen))
