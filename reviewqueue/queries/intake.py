"""Uploads, and how to read what users send."""

import io
import json
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from citations.formats import Options, Preview, preview, read_settings
from citations.formats.unparsed import self_contained
from citations.formats.writing import json_line
from citations.misreadings import Hint
from citations.records import Reading
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import Job, Surface, Upload, User
from reviewqueue.queries.judges import NO_JUDGE, judge_name
from reviewqueue.queries.paging import pages
from reviewqueue.queries.surfaces import by_name

_PREVIEWED = 100  # Enough records for a misreading to show before any is stored.
_REMEMBERED_UPLOADS = 20


def read_options(**chosen: Any) -> Options:
    """Build the options for one file or request. Each surface's settings are read once."""
    look_up = lru_cache(_first_name_and_reading)
    chosen.setdefault("first_name_of_surface", lambda name: look_up(name)[0])
    chosen.setdefault("reading_of_surface", lambda name: look_up(name)[1])
    return Options(time_zone=timezone.get_default_timezone(), limits=settings.LIMITS, **chosen)


def _first_name_and_reading(name: str) -> tuple[str, Reading]:
    named = Surface.objects.named(name).annotate(former=F("former_names__name"))
    surface = named.order_by("former_names__pk").first()
    return (surface.former or surface.name, surface.reading) if surface else (name, Reading())


def upload_options(**chosen: Any) -> Options:
    """Build the options from the preview page's choices, as `Upload.options` keeps them."""
    return read_options(**chosen | {"reading": read_settings(chosen.get("reading", {}))})


def hints_with_surfaces(signs: SurfaceSigns) -> list[tuple[Surface, Hint]]:
    hints = signs.hints()
    surfaces = by_name({name for name, _ in hints})
    return [(surfaces[name], hint) for name, hint in hints]


def uploads_of(user: User) -> QuerySet[Upload]:
    """List a user's uploads. A file may hold any surface's records, so only its sender sees it."""
    return Upload.objects.filter(user=user).order_by("-pk")


def upload_for(user: User, pk: int) -> Upload:
    return get_object_or_404(uploads_of(user), pk=pk)


def corrected_by(upload: Upload, headers: Collection[str]) -> Upload | None:
    """Return the sender's earlier upload of which this one seems to be a corrected copy.

    That has the same name and headers, or one of the two if it did not import in full.
    """
    earlier = uploads_of(upload.user).filter(pk__lt=upload.pk).defer("signs")
    for other in earlier[:_REMEMBERED_UPLOADS]:
        alike = (other.name == upload.name, other.headers == sorted(headers))
        if other.options and any(alike):
            is_whole = other.state == Upload.State.DONE and not other.refused
            return other if all(alike) or not is_whole else None
    return None


def refused_lines(upload: Upload) -> Iterator[bytes]:
    options = upload_options(**upload.options)
    for page in pages(upload.refusals.exclude(line=b"")):
        for refusal in page:
            yield json_line(self_contained(json.loads(bytes(refusal.line)), options))


def in_shadow_mode(surface_names: Collection[str]) -> list[str]:
    surfaces = by_name(surface_names).values()
    return sorted({surface.name for surface in surfaces if surface.mode == Surface.Mode.SHADOW})


def waiting_for_judge(surface_names: Collection[str]) -> int:
    return Job.objects.filter(kind="judge", surface__in=by_name(surface_names).values()).count()


def lacks_a_judge(surface_names: Collection[str]) -> bool:
    """Say whether answers wait on one of these surfaces that has no judge."""
    surfaces = [it for it in by_name(surface_names).values() if judge_name(it) == NO_JUDGE]
    return Job.objects.filter(kind="judge", surface__in=surfaces).exists()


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
    stream = io.BufferedReader(UploadStream(upload))
    return preview(stream, upload.name, upload_options(**chosen), _PREVIEWED)
