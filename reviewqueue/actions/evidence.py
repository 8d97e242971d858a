"""Turning checked records into rows, a batch at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.utils.functional import cached_property

from citations import gates, normalise, records
from citations.misreadings import Signs
from citations.provenance import ProvenanceGate
from citations.reasons import Gate, ReasonCode, describe
from citations.results import CheckedCitation
from citations.verdicts import Provenance, Support
from reviewqueue import keys
from reviewqueue.actions import contents
from reviewqueue.actions.inserting import insert, unsaved
from reviewqueue.models import Answer, Chunk, Citation, Claim, Entry, Verdict
from reviewqueue.queries.duplicates import Arrival
from reviewqueue.queries.evidence import CHUNK_FIELDS
from reviewqueue.queries.fetching import attach
from reviewqueue.queries.standing import Check, Standing, assemble

_IN_COLUMNS = ("chunk_id", "quote", "excerpt_only")
_WRITTEN = [f for f in fields(records.Citation) if f.name not in _IN_COLUMNS]


@dataclass(eq=False)
class Checked:
    """A record with all that can be worked out before a transaction starts."""

    record: records.Answer
    citations: dict[tuple[int, int], CheckedCitation]
    normalised_sha256: str
    own_reading: records.Reading = field(default_factory=records.Reading)
    chunk_labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.packed = {text: contents.Packed.of(text) for text in set(self.texts()) if text}
        self.signs = Signs()
        self.signs.add(self.record)

    @classmethod
    def of(cls, record: records.Answer, own_reading: records.Reading | None = None) -> "Checked":
        results = [] if record.imported else gates.check_answer(record)
        seen = (
            "\n".join(message.text for message in record.prompt.messages) if record.prompt else ""
        )
        return cls(
            record,
            {(result.claim_index, result.citation_index): result for result in results},
            keys.sha256(normalise.normalise(seen)) if record.prompt else "",
            own_reading or records.Reading(),
            () if record.imported else ProvenanceGate(record).chunk_labels,
        )

    def texts(self) -> Iterator[str]:
        record = self.record
        yield record.prompt.as_sent if record.prompt else ""
        yield record.imported.judge_answer if record.imported else ""
        yield from (chunk.text for chunk in record.chunks)
        yield from (result.provenance.passage for result in self.citations.values())


def write(
    new: Sequence[tuple[Arrival, Checked]],
    related: Sequence[Entry],
    now: datetime,
    complained_of: Collection[int],
) -> list[Standing]:
    """Store checked records, and return where each stands.

    `related` are the stored entries that bear on these records.

    `complained_of` has the keys of the requests whose users gave a thumbs down.
    """
    content = contents.store_packed(
        {(a.surface.pk, text): packed for a, it in new for text, packed in it.packed.items()}
    )
    batch = [_Rows(arrival, checked, content, now) for arrival, checked in new]
    for rows in batch:
        rows.answer.complained_of = rows.answer.request_key in complained_of
    # Table by table, because each needs the ids of those before it.
    answers = insert([rows.answer for rows in batch])
    chunks = insert([chunk for rows in batch for chunk in rows.chunks])
    claims = insert([claim for rows in batch for claim in rows.claims])
    citations = insert([citation for rows in batch for citation in rows.citations.values()])
    verdicts = insert([verdict for rows in batch for verdict in rows.verdicts()])
    standings = assemble(answers, chunks, claims, citations, verdicts, related)
    texts: dict[int | None, str] = {pk: text for (_, text), pk in content.items()}
    texts[None] = ""
    for standing in standings:
        standing.texts = texts
    return standings


def numbers_verdict(answer: Answer, citation: Citation, missing: Sequence[str]) -> Verdict:
    return Verdict(
        answer_id=answer.pk,
        citation_id=citation.pk,
        gate=Check.NUMBERS,
        result=Provenance.FAIL,
        reason=ReasonCode.NUMBER_MISMATCH,
        detail=gates.numbers_detail(missing),
        facts={"missing": list(missing)},
    )


@lru_cache
def _made(reading: records.Reading) -> dict[str, Any]:
    return {name: value for name, value in asdict(reading).items() if value not in (None, "")}


class _Rows:
    """One record's rows. Ask for each kind only once those that it refers to are saved."""

    def __init__(
        self,
        arrival: Arrival,
        checked: Checked,
        content: dict[contents.SurfaceText, int],
        now: datetime,
    ) -> None:
        self.arrival, self.surface = arrival, arrival.surface
        self.checked, self.record = checked, checked.record
        self.content, self.now = content, now

    def _content_id(self, text: str) -> int | None:
        return self.content[self.surface.id, text] if text else None

    @cached_property
    def answer(self) -> Answer:
        record, surface = self.record, self.surface
        answer = unsaved(
            Answer,
            surface_id=surface.id,
            kind=record.kind,
            request_id=record.request_id,
            request_key=self.arrival.request_key,
            identity=self.arrival.identity,
            fingerprint=record.fingerprint,
            given_at=record.created_at or self.now,
            dated=record.created_at is not None,
            received_at=self.now,
            prompt_url=record.prompt_url,
            question=record.question,
            text=record.text,
            model=record.model,
            assembly_version=record.assembly_version,
            chunking_strategy=record.chunking_strategy,
            producing_agent=record.producing_agent,
            metadata=record.metadata,
            session_key=keys.session_key(surface.id, record.session_id),
            settings=_made(record.reading),
            own_settings=_made(self.checked.own_reading),
        )
        attach(answer, surface=surface)
        if prompt := record.prompt:
            answer.prompt_id = self._content_id(prompt.as_sent)
            answer.prompt_is_chat, answer.prompt_truncated = prompt.is_chat, prompt.truncated
            answer.context_span = prompt.context_span
            answer.normalised_sha256 = self.checked.normalised_sha256
            answer.normaliser_version = str(normalise.VERSION)
        if record.imported:
            answer.imported_reason = record.imported.reason
        else:
            answer.enforced = surface.enforces
            answer.judging_probability = surface.judging_probability
            answer.sampled = keys.number(record.request_id) / 2**63 < answer.judging_probability
        return answer

    @cached_property
    def chunks(self) -> list[Chunk]:
        labels = self.checked.chunk_labels
        return [
            unsaved(
                Chunk,
                answer_id=self.answer.id,
                index=index,
                content_id=self._content_id(source.text),
                label=labels[index] if labels else "",
                **{name: getattr(source, name) for name in CHUNK_FIELDS},
            )
            for index, source in enumerate(self.record.chunks)
        ]

    @cached_property
    def claims(self) -> list[Claim]:
        return [
            unsaved(
                Claim,
                answer_id=self.answer.id,
                index=index,
                text=source.text,
                span=source.span,
                label=source.claim_id,
                confidence=source.confidence,
                verification_status=source.verification_status,
            )
            for index, source in enumerate(self.record.claims)
        ]

    @cached_property
    def citations(self) -> dict[tuple[int, int], Citation]:
        return {
            (claim.index, index): self._citation(claim, index, written)
            for claim, source in zip(self.claims, self.record.claims, strict=True)
            for index, written in enumerate(source.citations)
        }

    def _citation(self, claim: Claim, index: int, source: records.Citation) -> Citation:
        written = {
            f.name: value for f in _WRITTEN if (value := getattr(source, f.name)) != f.default
        }
        citation = unsaved(
            Citation,
            claim_id=claim.id,
            index=index,
            cited_id=source.chunk_id,
            quote=source.quote,
            written=written,
            excerpt_only=source.excerpt_only,
        )
        if result := self.checked.citations.get((claim.index, index)):
            found = result.provenance
            citation.passage_id = self._content_id(found.passage)
            citation.heading = found.heading
            if found.chunk_index is not None:
                citation.chunk_id = self.chunks[found.chunk_index].id
        elif self.chunks:
            citation.chunk_id, citation.passage_id = self.chunks[0].id, self.chunks[0].content_id
        return citation

    def verdicts(self) -> Iterator[Verdict]:
        for place, citation in self.citations.items():
            if result := self.checked.citations.get(place):
                yield from self._own_verdicts(citation, result)
        if self.record.imported:
            yield from self._imported_verdicts(self.citations.get((0, 0)), self.record.imported)

    def _own_verdicts(self, citation: Citation, result: CheckedCitation) -> Iterator[Verdict]:
        found = result.provenance
        facts = {
            "unseen": found.unseen or None,
            "other_chunk": found.other_chunk_index,
            "siblings": found.sibling_indexes or None,
        }
        yield unsaved(
            Verdict,
            answer_id=self.answer.id,
            citation_id=citation.id,
            gate=Check.PROVENANCE,
            result=found.verdict,
            reason=found.reason,
            detail=found.detail,
            facts={name: value for name, value in facts.items() if value is not None},
            created_at=self.now,
        )
        if result.missing_numbers:
            yield numbers_verdict(self.answer, citation, result.missing_numbers)

    def _imported_verdicts(
        self, citation: Citation | None, imported: records.Imported
    ) -> Iterator[Verdict]:
        shared = {
            "answer_id": self.answer.id,
            "citation_id": citation and citation.id,
            "imported": True,
            "created_at": self.now,
        }
        if imported.provenance != Provenance.UNVERIFIED:
            verdict = unsaved(Verdict, gate=Check.PROVENANCE, result=imported.provenance, **shared)
            if imported.provenance == Provenance.FAIL:
                is_named = describe(imported.reason).gate == Gate.PROVENANCE
                verdict.reason = imported.reason if is_named else ReasonCode.PROVENANCE_FAILED
            yield verdict
        was_judged = imported.judge or imported.judge_answer or imported.score is not None
        if was_judged or imported.support != Support.SKIPPED:
            yield unsaved(
                Verdict,
                gate=Check.SUPPORT,
                result=imported.support,
                judge=imported.judge,
                reply_id=self._content_id(imported.judge_answer),
                score=imported.score,
                **shared,
            )
