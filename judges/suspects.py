"""The suspected cause of a failure: a hint with its evidence, for a person to confirm."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from citations.reasons import ReasonCode
from citations.records import Chunk
from citations.verdicts import Support
from citations.wording import lacking
from judges.base import Pair


class Suspicion(NamedTuple):
    suspect: str = ""
    detail: str = ""


class Probe(NamedTuple):
    """One more question for the judge, and what a yes would mean."""

    pair: Pair
    suspicion: Suspicion


_BY_REASON: dict[str, Suspicion] = {
    ReasonCode.NOT_IN_PROMPT: Suspicion(
        "truncation", "The chunk was retrieved, then left out of the prompt."
    ),
    ReasonCode.SPAN_NOT_IN_PROMPT: Suspicion(
        "truncation", "The chunk did not reach the prompt as it was."
    ),
    ReasonCode.STALE_VERSION: Suspicion(
        "stale_index", "The cited version is not the one retrieved."
    ),
    ReasonCode.FABRICATED_SOURCE: Suspicion("generation", "The model invented the id."),
    ReasonCode.QUOTE_MISMATCH: Suspicion("generation", "The model altered or invented the quote."),
    ReasonCode.WRONG_CHUNK: Suspicion(
        "generation", "The model named another chunk than the one it quoted."
    ),
}
NEEDS_PROBES = (ReasonCode.PARTIAL_SUPPORT, ReasonCode.NO_SUPPORT, ReasonCode.NUMBER_MISMATCH)


def from_reason(reason: str) -> Suspicion:
    return _BY_REASON.get(reason, Suspicion())


def probes(
    claim: str, cited: int, chunks: Sequence[Chunk], also_cited: Collection[int], limit: int
) -> list[Probe]:
    """Plan up to `limit` questions: the chunk with a neighbour, then the likeliest others."""

    def missing_text(probe: Probe) -> int:
        return sum(end - start for start, end in lacking(claim, probe.pair.passage))

    joined = sorted(_with_neighbours(claim, cited, chunks), key=missing_text)
    others = [
        Probe(Pair(claim, chunk.text), Suspicion("ranking", f"{_name(chunks, i)} supports it."))
        for i, chunk in enumerate(chunks)
        if i not in also_cited and chunk.text and chunk.text != chunks[cited].text
    ]
    others.sort(key=missing_text)
    return [*joined[:1], *others[:1], *joined[1:], *others[1:]][:limit]


def conclude(asked: Sequence[Probe], verdicts: Mapping[Pair, Support]) -> Suspicion:
    found = [probe.suspicion for probe in asked if verdicts[probe.pair] == Support.YES]
    if found:
        # A neighbour that is enough by itself was ranked badly, not cut badly.
        return next((suspicion for suspicion in found if suspicion.suspect == "ranking"), found[0])
    if any(verdicts[probe.pair] == Support.ERROR for probe in asked):
        return Suspicion()
    if not asked:
        return Suspicion("generation", "Nothing else that was retrieved could support it.")
    return Suspicion("generation", "The likeliest other retrieved chunks do not support it either.")


def also_cited_supports(chunks: Sequence[Chunk], index: int) -> Suspicion:
    return Suspicion("ranking", f"{_name(chunks, index)}, which it also cites, supports it.")


def _with_neighbours(claim: str, cited: int, chunks: Sequence[Chunk]) -> list[Probe]:
    chunk = chunks[cited]
    if chunk.position is None or not chunk.source_id:
        return []
    found = []
    for index, other in enumerate(chunks):
        step = None if other.position is None else other.position - chunk.position
        if other.source_id == chunk.source_id and other.text and step in (-1, 1):
            first, second = (chunk, other) if step == 1 else (other, chunk)
            detail = f"Joined with its neighbour {_name(chunks, index)}, the chunk supports it."
            pair = Pair(claim, f"{first.text} {second.text}")
            found.append(Probe(pair, Suspicion("chunking", detail)))
    return found


def _name(chunks: Sequence[Chunk], index: int) -> str:
    return chunks[index].chunk_id or f"Chunk {chunks[index].marker or index + 1}"
