from collections.abc import Iterator
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from citations.formats import CONTENT_TYPES

PAGE_SIZE = 30


def download(blocks: Iterator[bytes], name: str, file_format: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{name}-{timezone.localdate()}.{file_format}")
    return StreamingHttpResponse(
        blocks,
        content_type=CONTENT_TYPES.get(file_format, "text/plain; charset=utf-8"),
        headers={"Content-Disposition": disposition or "attachment"},
    )


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    """For `parts/pager.html`."""
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
