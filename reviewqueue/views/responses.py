from collections.abc import Iterator
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from citations.formats import CONTENT_TYPES

PAGE_SIZE = 30


def download(
    blocks: Iterator[bytes], name: str, file_format: str, period: str = ""
) -> StreamingHttpResponse:
    """Send a file.

    The file's name ends with the period that it covers, or else with today's date.
    """
    file_name = f"{name}-{period or timezone.localdate()}.{file_format}"
    disposition = content_disposition_header(True, file_name)
    return StreamingHttpResponse(
        blocks,
        content_type=CONTENT_TYPES.get(file_format, "text/plain; charset=utf-8"),
        headers={"Content-Disposition": disposition or "attachment"},
    )


def page_of(request: HttpRequest, rows: Any) -> Page[Any]:
    """Return the page of rows that the address asks for, as `parts/pager.html` shows it."""
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def part(request: HttpRequest, template: str, name: str) -> str:
    """Return the named partial for htmx, and the whole page for anybody else."""
    return f"{template}#{name}" if request.headers.get("HX-Request") else template


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 19 else None
