"""Turning checked records into rows, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property

from citations import gates, normalise, records
from citations.reasons import Gate, describe
from citations.results import CheckedCitation
from citations.verdicts import Provenance, Support
from reviewqueue import keys
from reviewqueue.actions import contents
from reviewqueue.models import Answer, Chunk, Citation, Claim, Entry, Surface, Verdict
from reviewqueue.queries.evidence import CHUNK_FIELDS
from reviewqueue.queries.standing import Check, Standing, assemble

_WRITTEN = [f for f in fields(records.Citation) if f.name not in ("chunk_id", "quote")]


@dataclass(eq=False)
class Checked:
    """A record with all that can be worked out before a transaction starts."""

    record: records.Answer
    citations: dict[tuple[int, int], CheckedCitation]
    normalised_sha256: str

    @classmethod
    def of(cls, record: records.Answer) -> "Checked":
        results = [] if record.imported else gates.check_answer(record)
        seen = (
            "\n".join(message.text for message in record.prompt.messages) if record.prompt else ""
        )
        return cls(
            record,
            {(result.claim_index, result.citation_index): result for result in results},
            keys.sha256(normalise.normalise(seen)) if record.prompt else "",
        )

    @cached_property
    def identity(self) -> str:
        """What must be new within a request id: for a logged answer, the id alone."""
        if not self.record.imported:
            return ""
        claim = self.record.claims[0]
        cited = claim.citations[0] if claim.citations else records.Citation("")
        return keys.digest(keys.fold(claim.text), cited.chunk_id, keys.fold(cited.quote or ""))

    def texts(self) -> Iterator[str]:
        record = self.record
        yield record.prompt.as_sent if record.prompt else ""
        yield record.imported.judge_answer if record.imported else ""
        yield from (chunk.text for chunk in record.chunks)
        yield from (result.provenance.passage for result in self.citations.values())


def write(
    new: Sequence[tuple[Surface, Checked]], related: Sequence[Entry], now: datetime
) -> list[Standing]:
    """`related` are the entries that these request ids have already."""
    rows = _Rows(
        contents.store((surface.pk, text) for surface, checked in new for text in checked.texts()),
        now,
    )
    for surface, checked in new:
        rows.add(surface, checked)
    Answer.objects.bulk_create(rows.answers)
    Chunk.objects.bulk_create(rows.chunks)
    Claim.objects.bulk_create(rows.claims)
    Citation.objects.bulk_create(rows.citations)
    Verdict.objects.bulk_create(rows.verdicts)
    return assemble(rows.answers, rows.chunks, rows.claims, rows.citations, rows.verdicts, related)


def numbers_verdict(answer: Answer, citation: Citation, missing: Sequence[str]) -> Verdict:
    return Verdict(
        answer=answer,
        citation=citation,
        gate=Check.NUMBERS,
        result=Provenance.FAIL,
        reason="number_mismatch",
        detail=gates.numbers_detail(missing),
        facts={"missing": list(missing)},
    )


@dataclass
class _Rows:
    content: dict[contents.SurfaceText, int | None]
    now: datetime
    answers: list[Answer] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    def add(self, surface: Surface, checked: Checked) -> None:
        record = checked.record
        answer = self._answer(surface, checked)
        chunks = [self._chunk(answer, index, chunk) for index, chunk in enumerate(record.chunks)]
        citation = None
        for claim_index, source in enumerate(record.claims):
            claim = self._claim(answer, claim_index, source)
            for index, written in enumerate(source.citations):
                citation = self._citation(claim, index, written)
                if result := checked.citations.get((claim_index, index)):
                    self._add_results(answer, citation, result, chunks)
                elif chunks:
                    citation.chunk, citation.passage_id = chunks[0], chunks[0].content_id
        if record.imported:
            self._add_imported(answer, citation, record.imported)

    def _answer(self, surface: Surface, checked: Checked) -> Answer:
        record = checked.record
        answer = Answer(
            surface=surface,
            kind=record.kind,
            request_id=record.request_id,
            request_key=keys.request_key(surface.pk, record.request_id),
            identity=checked.identity,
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
        )
        if prompt := record.prompt:
            answer.prompt_id = self.content[surface.pk, prompt.as_sent]
            answer.prompt_is_chat, answer.prompt_truncated = prompt.is_chat, prompt.truncated
            answer.context_span = prompt.context_span
            answer.normalised_sha256 = checked.normalised_sha256
            answer.normaliser_version = str(normalise.VERSION)
        if record.imported:
            answer.imported_reason = record.imported.reason
        else:
            answer.enforced = surface.enforces
            answer.judging_probability = surface.judging_probability
            answer.sampled = keys.number(record.request_id) / 2**63 < answer.judging_probability
        self.answers.append(answer)
        return answer

    def _chunk(self, answer: Answer, index: int, source: records.Chunk) -> Chunk:
        chunk = Chunk(
            answer=answer,
            index=index,
            content_id=self.content[answer.surface_id, source.text],
            **{name: getattr(source, name) for name in CHUNK_FIELDS},
        )
        self.chunks.append(chunk)
        return chunk

    def _claim(self, answer: Answer, index: int, source: records.Claim) -> Claim:
        claim = Claim(
            answer=answer,
            index=index,
            text=source.text,
            span=source.span,
            label=source.claim_id,
            confidence=source.confidence,
            verification_status=source.verification_status,
        )
        self.claims.append(claim)
        return claim

    def _citation(self, claim: Claim, index: int, source: records.Citation) -> Citation:
        written = {
            f.name: value for f in _WRITTEN if (value := getattr(source, f.name)) != f.default
        }
        citation = Citation(
            claim=claim, index=index, cited_id=source.chunk_id, quote=source.quote, written=written
        )
        self.citations.append(citation)
        return citation

    def _add_results(
        self, answer: Answer, citation: Citation, result: CheckedCitation, chunks: list[Chunk]
    ) -> None:
        found = result.provenance
        citation.chunk = None if found.chunk_index is None else chunks[found.chunk_index]
        citation.passage_id = self.content[answer.surface_id, found.passage]
        facts = {"unseen": found.unseen or None, "other_chunk": found.other_chunk_index}
        self.verdicts.append(
            Verdict(
                answer=answer,
                citation=citation,
                gate=Check.PROVENANCE,
                result=found.verdict,
                reason=found.reason,
                detail=found.detail,
                facts={name: value for name, value in facts.items() if value is not None},
                created_at=self.now,
            )
        )
        if result.missing_numbers:
            self.verdicts.append(numbers_verdict(answer, citation, result.missing_numbers))

    def _add_imported(
        self, answer: Answer, citation: Citation | None, imported: records.Imported
    ) -> None:
        shared = {"answer": answer, "citation": citation, "imported": True, "created_at": self.now}
        if imported.provenance != Provenance.UNVERIFIED:
            verdict = Verdict(gate=Check.PROVENANCE, result=imported.provenance, **shared)
            if imported.provenance == Provenance.FAIL:
                is_named = describe(imported.reason).gate == Gate.PROVENANCE
                verdict.reason = imported.reason if is_named else "provenance_failed"
            self.verdicts.append(verdict)
        was_judged = imported.judge or imported.judge_answer or imported.score is not None
        if was_judged or imported.support != Support.SKIPPED:
            self.verdicts.append(
                Verdict(
                    gate=Check.SUPPORT,
                    result=imported.support,
                    judge=imported.judge,
                    reply_id=self.content[answer.surface_id, imported.judge_answer],
                    score=imported.score,
                    **shared,
                )
            )
