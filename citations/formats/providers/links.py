"""OpenAI's `url_citation`, which covers a rendered link and not the claim."""

import re

from citations.formats.providers import offsets
from citations.formats.providers.calls import Body, Call, string, whole
from citations.records import Chunk, Span

_TARGET = r"\]\((?:[^()\s]++|\([^()\s]*+\)){1,50}+\)"
_LINK = rf"\[[^\[\]\n]{{0,300}}+{_TARGET}"
# Links that stand apart from the sentence: ([site](url)), [[1]](url) and [site.org](url).
_MARKER = re.compile(
    rf"\({_LINK}(?:[,;] ?{_LINK})*+\)|\[(?:\[\d+\]|\d+|[\w-]++\.[\w.-]++){_TARGET}"
)


def cite_links(call: Call, block: Span, annotations: list[Body]) -> None:
    if not annotations:
        return
    markers = [Span(*found.span()) for found in _MARKER.finditer(call.text, *block)]
    unused = set(markers)
    for annotation in annotations:
        url, title = string(annotation.get("url")), string(annotation.get("title"))
        # Some look-alike APIs send the page's text along.
        page = Chunk(string(annotation.get("content")), url, title=title, url=url)
        chunk_id = call.returned(page)
        start, end = annotation.get("start_index"), annotation.get("end_index")
        span = offsets.fragment(call.text, block, start, end, "")
        own = [it for it in markers if url and call.text.find(f"({url})", *it) >= 0]
        if own:
            starts = offsets.readings(call.text[block.start : block.end], whole(start) or 0)
            marker = _nearest([it for it in own if it in unused] or own, block, starts)
            unused.discard(marker)
            call.cite(marker, chunk_id, is_marker=True)
        elif span.end > span.start:
            call.cite(span, chunk_id)
        elif url and (found := call.text.find(url, *block)) >= 0:
            call.cite(Span(found, found + len(url)), chunk_id)
        elif whole(start):
            call.cite(span, chunk_id)


def _nearest(markers: list[Span], block: Span, starts: list[int]) -> Span:
    return min(markers, key=lambda it: min(abs(it.start - block.start - at) for at in starts))
