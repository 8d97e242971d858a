"""Where an answer stands: its evidence, verdicts and entries, read together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from django.db.models import Min

from citations import gates
from citations.reasons import Gate, ReasonCode
from citations.verdicts import Provenance, Support
from judges.support import Passage
from reviewqueue import keys
from reviewqueue.models import (
    Answer,
    Chunk,
    Citation,
    Claim,
    Decision,
    Entry,
    Repair,
    Surface,
    Verdict,
)
from reviewqueue.queries.fetching import attach, fetch, fetch_by_id

Check = Verdict.Check

_MOST_KEYS = 1_000  # SQLite limits the parameters of a query.


@dataclass(eq=False)
class Cited:
    """One citation of a claim. A claim with none has one of these with no `citation`."""

    answer: Answer
    claim: Claim
    citation: Citation | None
    verdicts: list[Verdict] = field(default_factory=list)  # Oldest first.
    entries: list[Entry] = field(default_factory=list)

    def latest(self, gate: str) -> Verdict | None:
        for verdict in reversed(self.verdicts):
            if verdict.gate == gate:
                return verdict
        return None

    @property
    def quote(self) -> str | None:
        return self.citation.quote if self.citation else None

    @property
    def heading(self) -> str:
        return self.citation.heading if self.citation else ""

    @property
    def excerpt_only(self) -> bool:
        return self.citation is not None and self.citation.excerpt_only

    @property
    def by_paragraph(self) -> bool:
        return self.citation is not None and "by_paragraph" in self.citation.written

    @property
    def sibling_indexes(self) -> list[int]:
        """Return the other chunks that its marker names and the model saw, best fit first."""
        verdict = self.latest(Check.PROVENANCE)
        return list(verdict.facts.get("siblings", ())) if verdict else []

    @property
    def chunk_indexes(self) -> list[int]:
        chunk = self.citation and self.citation.chunk
        return [chunk.index, *self.sibling_indexes] if chunk else []

    def passage(self, texts: Mapping[int | None, str]) -> Passage:
        """Build the passage for the judge. `texts` has the content of `passage_id`."""
        return Passage(texts[self.passage_id], self.quote).under(self.heading)

    @property
    def provenance(self) -> Provenance:
        verdict = self.latest(Check.PROVENANCE)
        return Provenance(verdict.result) if verdict else Provenance.UNVERIFIED

    @property
    def provenance_accept(self) -> Entry | None:
        """Return the entry on which a reviewer overruled the provenance gate."""
        accepted = (entry for entry in self.entries if entry.state == Entry.State.ACCEPTED)
        return next((entry for entry in accepted if entry.about.gate == Gate.PROVENANCE), None)

    @property
    def is_stopped(self) -> bool:
        """Say whether support is not checked, because provenance failed and was not overruled."""
        return self.provenance == Provenance.FAIL and not self.provenance_accept

    @property
    def passage_id(self) -> int | None:
        """Return the chunk as the model saw it; where that is in dispute, the chunk as
        retrieved.
        """
        if not self.citation:
            return None
        if self.provenance == Provenance.FAIL and self.citation.chunk:
            return self.citation.chunk.content_id
        return self.citation.passage_id

    @property
    def support_verdict(self) -> Verdict | None:
        verdict = self.latest(Check.SUPPORT)
        return verdict if verdict and (verdict.imported or not self.is_stopped) else None

    @property
    def can_be_judged(self) -> bool:
        return bool(self.passage_id) and not self.is_stopped and not self.answer.erased_at

    @property
    def support(self) -> Support:
        if verdict := self.support_verdict:
            return Support(verdict.result)
        is_owed = self.provenance_accept or self.answer.is_to_be_judged
        return Support.PENDING if is_owed and self.can_be_judged else Support.SKIPPED

    @property
    def missing_numbers(self) -> tuple[str, ...]:
        verdict = None if self.is_stopped else self.latest(Check.NUMBERS)
        return tuple(verdict.facts.get("missing", ["a number"])) if verdict else ()

    @property
    def supported_together(self) -> bool:
        verdict = self.latest(Check.TOGETHER)
        return verdict is not None and verdict.result == Support.YES

    @property
    def reason(self) -> str:
        """Return why this fails now, or "" when it does not."""
        judged_here = any(not verdict.imported for verdict in self.verdicts)
        as_imported = not self.provenance_accept and (self.is_stopped or not judged_here)
        if self.answer.is_failure and as_imported:
            return self.answer.imported_reason
        if not self.citation:
            return ReasonCode.UNCITED_CLAIM
        provenance = self.latest(Check.PROVENANCE)
        stopped_by = provenance.reason if provenance and self.is_stopped else ""
        return gates.reason_for(stopped_by, self.missing_numbers, self.support) or ""

    @property
    def is_supported(self) -> bool:
        passed = self.provenance == Provenance.PASS and self.support == Support.YES
        return passed and not self.missing_numbers

    @property
    def open_entry(self) -> Entry | None:
        """Return the entry that awaits a decision, in the queue or set aside."""
        return next((entry for entry in self.entries if entry.is_undecided), None)

    @property
    def is_decided(self) -> bool:
        """Say whether a person has had the last word, so that no verdict opens it again."""
        overruled = self.provenance_accept
        return any(entry.decision_id and entry is not overruled for entry in self.entries)


@dataclass(eq=False)
class ClaimStanding:
    claim: Claim
    key: int
    cited: list[Cited]
    rewrite: Decision | None = None  # The standing drop or narrowing, from any of its records.


@dataclass(eq=False)
class Standing:
    answer: Answer
    chunks: list[Chunk]
    claims: list[ClaimStanding]
    verdicts: list[Verdict]  # All of them, those about the whole answer included.
    entries: list[Entry]  # Its own, and those of its request that `entries_around` names.
    texts: Mapping[int | None, str] = field(default_factory=dict)  # Any content that is at hand.

    def __iter__(self) -> Iterator[Cited]:
        return (cited for claim in self.claims for cited in claim.cited)

    @cached_property
    def _by_claim(self) -> dict[int, ClaimStanding]:
        return {claim.claim.pk: claim for claim in self.claims}

    def claim_of(self, cited: Cited) -> ClaimStanding:
        return self._by_claim[cited.claim.pk]

    def cited_of(self, entry: Entry) -> Cited | None:
        """Return the citation that an entry is about, or None if it is about the whole answer."""
        if entry.claim_id is None:
            return None
        on_claim = self._by_claim[entry.claim_id].cited
        return next(
            (c for c in on_claim if c.citation and c.citation.pk == entry.citation_id), on_claim[0]
        )


def standing_of(answer_id: int) -> Standing:
    return standings_of([answer_id])[0]


def standings_of(answer_ids: Iterable[int]) -> list[Standing]:
    """Load answers with their verdicts and entries, in eight queries and with no evidence text."""
    ids = set(answer_ids)
    answers = fetch(Answer, "id", ids)
    surfaces = fetch_by_id(Surface, {answer.surface_id for answer in answers})
    for answer in answers:
        attach(answer, surface=surfaces[answer.surface_id])
    request_keys = {answer.request_key for answer in answers}
    # For one answer the plain lookup is faster. For page after page of one request's it is not.
    entries = (
        entries_around(request_keys, ids)
        if len(ids) > 1
        else _with_decisions(fetch(Entry, "request_key", request_keys))
    )
    claims = fetch(Claim, "answer_id", ids)
    return assemble(
        answers,
        fetch(Chunk, "answer_id", ids),
        claims,
        _citations_of(claims, ids),
        fetch(Verdict, "answer_id", ids),
        entries,
    )


def entries_around(request_keys: Collection[int], answer_ids: Collection[int] = ()) -> list[Entry]:
    """List these answers' own entries, and those of other records that bear on them.

    A request's first entry sets the turn of the rest, and a repair may have rewritten a claim.
    """
    of_requests = Entry.objects.filter(request_key__in=request_keys)
    firsts = of_requests.values("request_key").annotate(first=Min("pk")).values("first")
    repaired = of_requests.filter(state=Entry.State.REPAIRED).values("pk")
    own = Entry.objects.filter(answer__in=answer_ids).values("pk")
    found = Entry.objects.filter(pk__in=firsts.union(repaired, own))
    return _with_decisions(list(found.order_by("pk")))


def _with_decisions(entries: list[Entry]) -> list[Entry]:
    decisions = fetch_by_id(Decision, {entry.decision_id for entry in entries if entry.decision_id})
    for entry in entries:
        if entry.decision_id:
            entry.decision = decisions[entry.decision_id]
    return entries


def _citations_of(claims: list[Claim], answer_ids: set[int]) -> Iterable[Citation]:
    if len(claims) > _MOST_KEYS:
        return Citation.objects.filter(claim__answer__in=answer_ids).order_by("pk")
    return fetch(Citation, "claim_id", [claim.pk for claim in claims])


def assemble(
    answers: Iterable[Answer],
    chunks: Iterable[Chunk],
    claims: Iterable[Claim],
    citations: Iterable[Citation],
    verdicts: Iterable[Verdict],
    entries: Iterable[Entry],
) -> list[Standing]:
    by_request: dict[int, list[Entry]] = defaultdict(list)
    rewrites: dict[int, Decision] = {}
    for entry in entries:
        by_request[entry.request_key].append(entry)
        if entry.decision and entry.decision.rewrites_claim:
            earlier = rewrites.get(entry.claim_key, entry.decision)
            rewrites[entry.claim_key] = max(earlier, entry.decision, key=_precedence)
    standings = {a.id: Standing(a, [], [], [], by_request[a.request_key]) for a in answers}
    chunks_by_id: dict[int | None, Chunk] = {}
    for chunk in chunks:
        chunks_by_id[chunk.id] = chunk
        standings[chunk.answer_id].chunks.append(chunk)
    by_claim: dict[int, list[Citation | None]] = defaultdict(list)
    for citation in citations:
        attach(citation, chunk=chunks_by_id.get(citation.chunk_id))
        by_claim[citation.claim_id].append(citation)
    for claim in claims:
        answer = standings[claim.answer_id].answer
        cited = [Cited(answer, claim, citation) for citation in by_claim[claim.id] or [None]]
        key = keys.claim_key(answer.request_key, claim.text)
        standings[answer.id].claims.append(ClaimStanding(claim, key, cited, rewrites.get(key)))
    for verdict in verdicts:
        standings[verdict.answer_id].verdicts.append(verdict)
    for standing in standings.values():
        _distribute_verdicts(standing)
    for entry in chain.from_iterable(by_request.values()):
        if (own := standings.get(entry.answer_id)) and (one := own.cited_of(entry)):
            one.entries.append(entry)
    return list(standings.values())


def _distribute_verdicts(standing: Standing) -> None:
    by_citation = {cited.citation.id: cited for cited in standing if cited.citation}
    for verdict in standing.verdicts:
        if verdict.citation_id:
            by_citation[verdict.citation_id].verdicts.append(verdict)
        elif verdict.imported:
            standing.claims[0].cited[0].verdicts.append(verdict)


def _precedence(decision: Decision) -> tuple[bool, int]:
    return decision.repair == Repair.DROP, decision.id
