"""The chunks of one model call: documents, tools' results, or the prompt's own pieces."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from citations.normalise import normalise
from citations.traces.documents import in_tool_result
from citations.traces.spans import Json, Kind, Step

SEARCHES = (Kind.RETRIEVER, Kind.RERANKER, Kind.TOOL)

_PROBE = 48
_NUMBERED = re.compile(
    r"^(?:\[(\d{1,4})\]:?|(?:Source|Document|Passage|Chunk) \[?(\d{1,4})\]?:?)\s*", re.MULTILINE
)
_LABELLED = re.compile(
    r"^[ \t]*(?:\[[^\[\]\n]{1,100}\]:?\s+\S"
    r"|(?:Source|Document|Passage) ?\[?\d|<(?:source|doc)\w* )",
    re.MULTILINE,
)


class Shown:
    """A text in which to look for others, however either was escaped or wrapped."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _plain(self) -> str:
        return normalise(self.text)

    def place_of(self, other: str) -> int:
        """Return where the other text starts, or -1. Only the order of places means anything."""
        return self._plain.find(probe) if (probe := normalise(other[: 2 * _PROBE])[:_PROBE]) else -1

    def has(self, other: str) -> bool:
        """Look for the other text by its start and its end, since drafts begin alike."""
        ending = normalise(other[-2 * _PROBE :])[-_PROBE:]
        return self.place_of(other) >= 0 and ending in self._plain

    def has_any(self, chunks: Iterable[Json]) -> bool:
        return any(self.place_of(chunk["text"]) >= 0 for chunk in chunks)


def has_labelled_sources(prompt: Sequence[Json]) -> bool:
    """Say whether the prompt labels its sources, which may be a trace's only evidence."""
    return any(it["role"] != "assistant" and _LABELLED.search(it["content"]) for it in prompt)


def shown_to(prompt: Sequence[Json], shown: Shown, searches: Sequence[Step]) -> list[Json]:
    """Collect the tools' results, and all documents of each search that reached the prompt."""
    used = [step for step in searches if shown.has_any(step.documents)]
    documents = retrieved(used) or _unique(it for step in used for it in step.documents)
    if pieces := _pieces(prompt, documents):
        return pieces
    results = (message["content"] for message in prompt if message["role"] == "tool")
    unlisted = (result for result in results if not Shown(result).has_any(documents))
    of_tools = [chunk for result in unlisted for chunk in in_tool_result(result)]
    if not documents and has_labelled_sources([it for it in prompt if it["role"] != "tool"]):
        return []  # The sources are in the prompt, and a tool's result is only one more.
    return _unique([*_in_prompts_order(documents, shown), *of_tools])


def retrieved(searches: Sequence[Step]) -> list[Json]:
    """List the retrieved documents. What a reranker left out was never meant for the prompt."""
    last_ranking = max((it.start for it in searches if it.kind == Kind.RERANKER), default=-1)
    kept = (
        it
        for it in searches
        if it.kind == Kind.RERANKER or (it.kind == Kind.RETRIEVER and it.start > last_ranking)
    )
    ranked = ({**it, "rank": rank} for step in kept for rank, it in enumerate(step.documents, 1))
    return _unique(ranked)


def _unique(chunks: Iterable[Json]) -> list[Json]:
    found: dict[tuple[str, ...], Json] = {}
    for chunk in chunks:
        found.setdefault((chunk["text"], chunk.get("chunk_id", ""), chunk.get("marker", "")), chunk)
    return list(found.values())


def _in_prompts_order(documents: list[Json], shown: Shown) -> list[Json]:
    """Sort documents as the prompt shows them, which is how markers count.

    One that it dropped keeps its place.
    """
    places = [shown.place_of(document["text"]) for document in documents]
    in_order = iter(sorted((at, index) for index, at in enumerate(places) if at >= 0))
    return [documents[next(in_order)[1] if at >= 0 else index] for index, at in enumerate(places)]


def _pieces(prompt: Sequence[Json], documents: list[Json]) -> list[Json]:
    """Return the prompt's numbered parts, if a framework cut a document into several."""
    texts = [" ".join(document["text"].split()) for document in documents]
    pieces, parents = [], []
    for number, section in _sections(prompt) if documents else ():
        lines = section.strip().split("\n")
        opening = " ".join(lines[0].split())
        holders = [index for index, text in enumerate(texts) if opening and opening in text]
        if not holders:
            continue  # As the sources of a worked example are.
        best = max(
            holders, key=lambda index: (_lines_in(lines, texts[index]), index not in parents)
        )
        text = "\n".join(lines[: _lines_in(lines, texts[best])]).strip()
        pieces.append({**documents[best], "text": text, "marker": number})
        parents.append(best)
    distinct = {(parent, it["text"]) for parent, it in zip(parents, pieces, strict=True)}
    return pieces if len(distinct) > len(set(parents)) else []


def _sections(prompt: Sequence[Json]) -> Iterable[tuple[str, str]]:
    for message in prompt:
        content = message["content"] if message["role"] != "assistant" else ""
        labels = list(_NUMBERED.finditer(content))
        for found, after in pairwise([*labels, None]):
            if found:
                yield found[1] or found[2], content[found.end() : after and after.start()]


def _lines_in(lines: list[str], text: str) -> int:
    """Say how many of the first lines follow each other in the text."""
    at = text.find(" ".join(lines[0].split()))
    for count, line in enumerate(lines):
        words = " ".join(line.split())
        at += text.startswith(" ", at)
        if not text.startswith(words, at):
            return count
        at += len(words)
    return len(lines)
