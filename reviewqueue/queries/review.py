"""All that a reviewer sees of one entry. The prompt is left to its own viewer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from citations import explain, wording
from citations.reasons import Gate, ReasonCode
from citations.records import Span
from reviewqueue.highlights import Marks, marked
from reviewqueue.models import Chunk, Entry, Feedback, Verdict
from reviewqueue.queries import feedback, rechecks
from reviewqueue.queries.evidence import Texts
from reviewqueue.queries.standing import Check, Cited, standing_of

MOST_LISTED = 40  # Of chunks and sibling citations, to keep the page light.
_MOST_SIBLING_PASSAGES = 4
_MOST_ALSO_NAMED = 6
_LONGEST_REPLY = 3_000
_LONGEST_QUESTION = 600
_SNIPPET = 2_500


@dataclass
class Gates:
    """Both verdicts on one citation, apart."""

    cited: Cited
    texts: Texts

    @property
    def provenance(self) -> Verdict | None:
        return self.cited.latest(Check.PROVENANCE)

    @property
    def numbers(self) -> Verdict | None:
        return self.cited.latest(Check.NUMBERS) if self.cited.missing_numbers else None

    @property
    def reply(self) -> str:
        verdict = self.cited.support_verdict
        return marked(self.texts[verdict.reply_id], {}, _LONGEST_REPLY) if verdict else ""

    @property
    def why_unjudged(self) -> str:
        cited = self.cited
        if cited.support == "pending":
            return "Waiting for the judge."
        if cited.is_stopped:
            return "Not judged, because provenance failed."
        if not cited.passage_id:
            return str(
                cited.answer.metadata.get("no_passage_because") or "There is no passage to judge."
            )
        return (
            "The record gave no verdict."
            if cited.answer.is_failure
            else "This answer was not sampled."
        )


class Review:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.standing = standing_of(entry.answer_id)
        self.answer = self.standing.answer
        self.cited = self.standing.cited_of(entry)
        self.citation = self.cited.citation if self.cited else None
        self._twin = standing_of(entry.twin_id).claims[0].cited[0] if entry.twin_id else None
        on_claim = self.standing.claim_of(self.cited).cited if self.cited else []
        self._siblings = [other for other in on_claim if other is not self.cited][:MOST_LISTED]
        also_named = self.cited.sibling_indexes if self.cited else []
        self.also_named_count = len(also_named)
        self._also_named = [self.standing.chunks[at] for at in also_named[:_MOST_ALSO_NAMED]]
        verdicts = (one.support_verdict for one in (self.cited, self._twin) if one)
        self._texts = Texts(
            [
                self.cited.passage_id if self.cited else None,
                self.other_chunk.content_id if self.other_chunk else None,
                *(verdict.reply_id for verdict in verdicts if verdict),
                *(other.passage_id for other in self._siblings[:_MOST_SIBLING_PASSAGES]),
                *(chunk.content_id for chunk in self._also_named),
            ]
        )
        self.claim_text = self.cited.claim.text if self.cited else self.answer.text
        self.passage_text = self._texts[self.cited.passage_id] if self.cited else ""
        self.heading_text = self.cited.heading if self.cited else ""
        self.quote_text = ((self.cited.quote if self.cited else "") or "").strip()

    @property
    def gates(self) -> Gates | None:
        return Gates(self.cited, self._texts) if self.cited and self.citation else None

    @property
    def imported_gates(self) -> Gates | None:
        return Gates(self._twin, self._texts) if self._twin else None

    @cached_property
    def complaint(self) -> Feedback | None:
        return feedback.of_answer(self.answer) if self.answer.complained_of else None

    @property
    def audit_verdict(self) -> Verdict | None:
        return self.cited.latest(Check.AUDIT) if self.cited else None

    @cached_property
    def _facts(self) -> dict[str, Any]:
        verdict = self.cited.latest(Check.PROVENANCE) if self.cited else None
        return verdict.facts if verdict and verdict.result == "fail" else {}

    @cached_property
    def other_chunk(self) -> Chunk | None:
        """Return the chunk in which a `wrong_chunk` entry's quote really is."""
        index = self._facts.get("other_chunk")
        return None if index is None else self.standing.chunks[index]

    @cached_property
    def lacking(self) -> list[Span]:
        if not self.passage_text or self.entry.about.gate == Gate.PROVENANCE:
            return []
        return wording.lacking(self.claim_text, f"{self.heading_text}\n{self.passage_text}")

    @property
    def claim(self) -> str:
        return marked(self.claim_text, {"lacking": self.lacking})

    @cached_property
    def _quote_spans(self) -> tuple[Span, ...]:
        return explain.find_quote(self.quote_text, self.passage_text) if self.quote_text else ()

    @cached_property
    def _quote_in_heading(self) -> tuple[Span, ...]:
        return explain.find_quote(self.quote_text, self.heading_text) if self.quote_text else ()

    @property
    def heading(self) -> str:
        return marked(self.heading_text, {"quoted": self._quote_in_heading}, _LONGEST_QUESTION)

    @cached_property
    def diff(self) -> explain.QuoteDiff | None:
        stands_elsewhere = self.other_chunk or self.entry.reason == ReasonCode.SPAN_OUTSIDE_CONTEXT
        if not self.quote_text or self._quote_spans or self._quote_in_heading or stands_elsewhere:
            return None
        return explain.diff_quote(self.quote_text, self.passage_text)

    @property
    def quote(self) -> str:
        return marked(
            self.quote_text, {"lacking": self.diff.only_in_quote if self.diff else ()}, _SNIPPET
        )

    @property
    def question(self) -> str:
        """Return the question, with the quote marked if the model took it from there."""
        text, is_source = self.answer.question, self.entry.reason == ReasonCode.SPAN_OUTSIDE_CONTEXT
        spans = explain.find_quote(self.quote_text, text) if is_source and self.quote_text else ()
        return marked(text, {"quoted": spans}, _LONGEST_QUESTION)

    @cached_property
    def passage_marks(self) -> Marks:
        marks: dict[str, Sequence[Span]] = {"quoted": self._quote_spans}
        if self.diff:
            marks |= {"closest": [self.diff.nearest], "differs": self.diff.only_in_passage}
        elif not self._quote_spans and not self.other_chunk:
            marks |= _closest(self.claim_text, self.passage_text)
        marks["unseen"] = [Span(*span) for span in self._facts.get("unseen", ())]
        return {kind: spans for kind, spans in marks.items() if spans}

    @property
    def passage(self) -> str:
        return marked(self.passage_text, self.passage_marks)

    @property
    def other_passage(self) -> str:
        text = self._texts[self.other_chunk.content_id] if self.other_chunk else ""
        return marked(text, {"quoted": explain.find_quote(self.quote_text, text)}, _SNIPPET)

    @property
    def also_named(self) -> list[tuple[Chunk, str]]:
        """Return the other chunks under the same handle, best fit first."""
        texts = (self._texts[chunk.content_id] for chunk in self._also_named)
        return [
            (chunk, marked(text, _closest(self.claim_text, text), _SNIPPET))
            for chunk, text in zip(self._also_named, texts, strict=True)
        ]

    @property
    def siblings(self) -> list[tuple[Cited, str]]:
        """Return the claim's other citations, the first few with their passages."""
        texts = (self._texts.get(other.passage_id, "") for other in self._siblings)
        return [
            (other, marked(text, _closest(self.claim_text, text), _SNIPPET))
            for other, text in zip(self._siblings, texts, strict=True)
        ]

    @property
    def in_answer(self) -> str:
        text = self.answer.text
        if not self.cited or not text:
            return ""
        span = self.cited.claim.span
        spans = [Span(*span)] if span else explain.find_quote(self.claim_text, text)
        return marked(text, {"closest": spans}, _SNIPPET)

    @property
    def lead_in(self) -> str:
        span = self.cited.claim.span if self.cited else None
        return explain.lead_in(self.answer.text, Span(*span)) if span else ""

    @property
    def offered(self) -> list[Chunk]:
        return self.standing.chunks[:MOST_LISTED]

    @property
    def other_chunk_count(self) -> int:
        return len(self.standing.chunks) - bool(self.citation and self.citation.chunk)

    @property
    def replacements(self) -> list[tuple[Chunk, str]]:
        """Return the chunks to choose from, each with its first words if another has the same
        name.
        """
        chunks = list(rechecks.replacements(self.entry)[: MOST_LISTED * 5])
        count = Counter(map(str, chunks))
        openings = Texts(chunk.content_id for chunk in chunks if count[str(chunk)] > 1)
        cited = self.citation.chunk_id if self.citation else None
        return [(it, openings.get(it.content_id, "")) for it in chunks if it.pk != cited]

    @cached_property
    def accepted_before(self) -> Entry | None:
        """Find the latest accept of the same claim and passage, if this entry is open."""
        repeats = Entry.objects.filter(repeat_key=self.entry.repeat_key, state=Entry.State.ACCEPTED)
        shown = repeats.only("closed_at", "decision__reviewer__username")
        return shown.select_related("decision__reviewer").last()


def _closest(claim: str, passage: str) -> dict[str, list[Span]]:
    span = wording.closest_sentence(claim, passage) if passage else None
    return {"closest": [span] if span else []}


def other_chunks(entry: Entry) -> QuerySet[Chunk]:
    chunks = (
        Chunk.objects.filter(answer=entry.answer_id).select_related("content").order_by("index")
    )
    cited = entry.citation.chunk_id if entry.citation else None
    return chunks.exclude(pk=cited) if cited else chunks


def with_closest(entry: Entry, chunks: Iterable[Chunk]) -> list[tuple[Chunk, str]]:
    return [
        (chunk, marked(chunk.text, _closest(entry.excerpt, chunk.text), _SNIPPET))
        for chunk in chunks
    ]
