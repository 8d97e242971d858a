"""Answers as they read after their repairs. The stored answer never changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from citations import records, repairs
from reviewqueue.choices import Choice
from reviewqueue.highlights import changed
from reviewqueue.models import Answer, Chunk, Decision, Entry, Outcome, Repair, User
from reviewqueue.queries.evidence import chunks_of, claims_of, prompt_of
from reviewqueue.queries.exports import Row, decision_row, labels_of, moment
from reviewqueue.queries.queue import decisions_for
from reviewqueue.queries.standing import Standing, standings_of

REPAIR_COLUMNS = (
    *("request_id", "surface", "created_at", "question", "answer", "repaired_answer"),
    *("claims", "repairs", "producing_agent", "metadata"),
)
_SHOWN = (
    *("id", "entry", "repair", "claim", "chunk_id", "new_claim", "new_chunk_id", "new_passage"),
    *("new_source", "recheck", "overruled", "note", "reviewer", "made_at"),
)
_PAGE = 200
_PREVIEW = 2_500


def standing_repairs(request_key: int) -> list[Decision]:
    made = Decision.objects.filter(entry__request_key=request_key, outcome=Outcome.REPAIR)
    related = ("entry__claim", "entry__citation", "new_chunk", "reversal", "reviewer", "surface")
    return list(made.standing().select_related(*related).order_by("pk"))


def records_of(request_key: int) -> list[Standing]:
    """Return the logged answer if there is one, else the failure rows that stand in for it."""
    stored = Answer.objects.filter(request_key=request_key)
    logged = list(stored.filter(kind=records.Kind.ANSWER).values_list("pk", flat=True))
    return standings_of(logged or stored.values_list("pk", flat=True))


class Draft:
    """One request's text and claims, collecting edits."""

    def __init__(self, standings: Sequence[Standing]) -> None:
        self.text = next((s.answer.text for s in standings if s.answer.text), "")
        self.edits: list[repairs.Edit] = []
        self._keys: list[int] = []
        self._claims: list[records.Claim] = []
        self._places: dict[int | None, tuple[int, int]] = {}  # By citation id.
        self._standings, self._is_repaired = standings, False
        self._logged = next((s for s in standings if not s.answer.is_failure), None)
        for standing in standings:
            for stored, claim in zip(standing.claims, claims_of(standing), strict=True):
                index = self._place(stored.key, claim, merge=standing.answer.is_failure)
                start = len(self._claims[index].citations) - len(claim.citations)
                for offset, cited in enumerate(stored.cited):
                    if cited.citation:
                        self._places[cited.citation.pk] = index, start + offset

    def _place(self, key: int, claim: records.Claim, merge: bool) -> int:
        """Add a claim and return its index.

        Failure rows about one claim become one claim with all their citations.
        """
        if merge and key in self._keys:
            index = self._keys.index(key)
            earlier = self._claims[index]
            self._claims[index] = replace(earlier, citations=earlier.citations + claim.citations)
            return index
        self._keys.append(key)
        self._claims.append(claim)
        return len(self._claims) - 1

    def add(
        self,
        entry: Entry,
        repair: str,
        claim: str = "",
        handle: str = "",
        chunk: Chunk | None = None,
    ) -> None:
        self._is_repaired = True
        on_claim = [index for index, key in enumerate(self._keys) if key == entry.claim_key]
        place = self._places.get(entry.citation_id)
        if repair == Repair.DROP:
            self.edits += map(repairs.Drop, on_claim)
        elif repair == Repair.NARROW:
            self.edits += (repairs.Narrow(index, claim) for index in on_claim)
        elif place and repair == Repair.UNCITE:
            self.edits.append(repairs.Uncite(*place))
        elif place:
            self.edits.append(repairs.Replace(*place, handle, self._index_of(chunk)))
        elif entry.citation_id is None:
            self.edits += (repairs.Cite(index, handle, self._index_of(chunk)) for index in on_claim)

    def _index_of(self, chunk: Chunk | None) -> int | None:
        """Return a chunk's place in the logged answer, if it has one.

        Only a logged answer shows how its markers count and name the chunks.
        """
        is_logged = self._logged and chunk and chunk.answer_id == self._logged.answer.pk
        return chunk.index if chunk and is_logged else None

    def add_decisions(self, decisions: Sequence[Decision]) -> "Draft":
        for made in decisions:
            handle = _handle(made.new_chunk, made.new_source)
            self.add(made.entry, made.repair, made.new_claim, handle, made.new_chunk)
        return self

    def read(self) -> repairs.Repaired:
        answer = self._standings[0].answer
        # Callers poll for the marked and stripped texts, which the chunks' names are enough for.
        chunks, prompt = (
            self._evidence if self._is_repaired and self._logged else (self._names, None)
        )
        return repairs.apply_edits(
            self.text,
            self._claims,
            self.edits,
            chunks,
            prompt=prompt,
            reading=answer.reading,
            question=answer.question,
        )

    @cached_property
    def _evidence(self) -> tuple[Sequence[records.Chunk], records.Prompt | None]:
        """Return all that the logged answer's markers were read with."""
        return chunks_of(self._standings[0]), prompt_of(self._standings[0].answer)

    @cached_property
    def _names(self) -> list[records.Chunk]:
        return [
            records.Chunk("", it.chunk_id, it.marker, it.source_id, it.title, it.url)
            for standing in self._standings
            for it in standing.chunks
        ]

    @property
    def original(self) -> str:
        return self.text or repairs.apply_edits("", self._claims, ()).text


def _handle(chunk: Chunk | None, source: str) -> str:
    return chunk.handle if chunk else source or "added passage"


class Preview(NamedTuple):
    html: str  # With the change marked.
    is_placed: bool  # False when the answer's text does not hold the claim.


def preview(entry: Entry, choice: Choice, chunk: Chunk | None) -> Preview:
    """Return the answer as it will read with this repair too."""
    draft = Draft(records_of(entry.request_key)).add_decisions(standing_repairs(entry.request_key))
    before = draft.read()
    handle = _handle(chunk, choice.source.strip())
    draft.add(entry, choice.repair, choice.claim.strip(), handle, chunk)
    after = draft.read()
    html = changed(before.text, after.text, _PREVIEW, choice.repair in (Repair.DROP, Repair.UNCITE))
    return Preview(html, after.unplaced == before.unplaced)


def as_repaired(request_key: int, size: int = 12_000) -> Preview | None:
    """Return the answer after all its repairs, if it has any and is not erased."""
    if not (made := standing_repairs(request_key)):
        return None
    standings = records_of(request_key)
    if standings[0].answer.erased_at:
        return None
    draft = Draft(standings)
    original, repaired = draft.original, draft.add_decisions(made).read()
    return Preview(changed(original, repaired.text, size), not repaired.unplaced)


def repair_rows(user: User) -> Iterator[Row]:
    """Yield a row for each repaired answer."""
    made = decisions_for(user).filter(outcome=Outcome.REPAIR).standing()
    keys = (
        made.values_list("entry__request_key", flat=True).order_by("entry__request_key").distinct()
    )
    cursor = -1
    while page := list(keys.filter(entry__request_key__gt=cursor)[:_PAGE]):
        yield from map(_repair_row, page)
        cursor = page[-1]


def _repair_row(request_key: int) -> Row:
    standings, decisions = records_of(request_key), standing_repairs(request_key)
    answer, draft = standings[0].answer, Draft(standings).add_decisions(decisions)
    repaired = draft.read()
    return {
        "request_id": answer.request_id,
        "surface": answer.surface.name,
        "created_at": moment(answer.given_at) if answer.dated else None,
        "question": answer.question or None,
        "answer": draft.original,
        "repaired_answer": repaired.text,
        "claims": [
            {"claim_text": claim.text, "citations": [{"chunk_id": name} for name in claim.handles]}
            for claim in repaired.claims
        ],
        "repairs": [{name: row[name] for name in _SHOWN} for row in map(decision_row, decisions)],
        **labels_of(answer),
    }
