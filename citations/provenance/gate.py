"""The provenance rules, in the order in which they give their reasons."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from citations.normalise import normalise
from citations.provenance import details, fields, several
from citations.provenance.context import Context
from citations.provenance.naming import is_number
from citations.provenance.quotes import Quote
from citations.provenance.retrieved import Retrieved
from citations.provenance.sighting import Lookout, Seen
from citations.provenance.unlisted import Unlisted
from citations.reasons import ReasonCode
from citations.records import Answer, Citation, Claim, Span
from citations.results import ProvenanceResult
from citations.verdicts import Provenance

Fault = tuple[str, str]  # A reason and its detail.

_NO_PROMPT = "No prompt was logged, so what the model saw is unknown."
_TRUNCATED = "The logger cut the prompt short, and the cited text is not in the part that it kept."


class ProvenanceGate:
    """Checks the citations of one answer, which share the work of reading its prompt."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self.retrieved = Retrieved(answer)
        self._lookout: Lookout | None = None
        self._unlisted: Unlisted | None = None

    @property
    def context(self) -> Context:
        return self.retrieved.names.context

    @property
    def lookout(self) -> Lookout:
        if self._lookout is None:
            self._lookout = Lookout(self.retrieved, self.context)
        return self._lookout

    @property
    def unlisted(self) -> Unlisted:
        if self._unlisted is None:
            handles = (cited.chunk_id for claim in self._answer.claims for cited in claim.citations)
            self._unlisted = Unlisted(handles, self.context)
        return self._unlisted

    def check_claim(self, claim: Claim) -> list[ProvenanceResult]:
        results = []
        cited: set[object] = set()
        for citation in claim.citations:
            quote = None if citation.quote is None else Quote(citation.quote)
            result = self._check(citation, quote, claim.text)
            if result.verdict is not Provenance.FAIL:
                chunks = frozenset((result.chunk_index, *result.sibling_indexes))
                chunk = citation.chunk_id if result.chunk_index is None else chunks
                key = chunk, quote.text if quote else citation.evidence_span
                if citation.doubled or key in cited:
                    result = _as_duplicate(result, citation)
                cited.add(key)
            results.append(result)
        return results

    def resolve(self, citation: Citation, quote: Quote | None) -> tuple[int | None, list[Span]]:
        """Return the cited chunk, and the quote's place in it.

        Of several with one id, the best fit.
        """
        named = self._current(citation)
        for index in named if quote else ():
            if quote and (found := quote.find(self.retrieved.text(index))):
                return index, found
        return (named[0] if named else None), []

    def _current(self, citation: Citation) -> Sequence[int]:
        """Return the chunks that a citation names.

        Of several, those of the version that it cites.
        """
        named, chunks = self.retrieved.named(citation), self._answer.chunks
        if len(named) < 2:
            return named
        return [index for index in named if not fields.stale(citation, chunks[index])] or named

    def _is_in_heading(self, index: int, quote: Quote, is_in_other_chunk: bool) -> bool:
        """Say whether the quote stands in the chunk's heading.

        Reading the prompt's headers is slow, so first see whether the quote could be in one.
        """
        title = self._answer.chunks[index].title
        if not (title and quote.find(normalise(title))):
            words = quote.pieces[0][1:] if quote.pieces else ""  # Its first letter may be recased.
            if is_in_other_chunk or not self._answer.prompt or words in self.retrieved.text(index):
                return False
            if words not in self.context.hyphenated or self.context.outside(quote):
                return False
        return bool(quote.find(normalise(self._heading(index))))

    def _check(self, citation: Citation, quote: Quote | None, claim: str) -> ProvenanceResult:
        answer = self._answer
        detail = fields.malformed(citation, quote, not (answer.imported and answer.chunks))
        if detail:
            named = self.retrieved.named(citation) if answer.chunks else ()
            index = named[0] if named else None
            passage = "" if index is None else answer.chunks[index].text
            return ProvenanceResult(
                Provenance.FAIL, ReasonCode.MALFORMED_CITATION, detail, index, passage
            )
        if not answer.chunks:
            return self._check_without_chunks(citation, quote)
        named = self._current(citation)
        if not named:
            return ProvenanceResult(
                Provenance.FAIL, ReasonCode.FABRICATED_SOURCE, self._unknown(citation)
            )
        if len(named) == 1:
            return self._check_against(named[0], citation, quote)
        results = [self._check_against(index, citation, quote) for index in named]
        return several.as_one(results, claim)

    def may_be_in_headings(self, numbers: Sequence[str]) -> bool:
        prompt, headers = self._answer.prompt, self.retrieved.names.headers
        return prompt is None or headers is None or prompt.truncated or headers.may_hold(numbers)

    def headings(self, result: ProvenanceResult) -> str:
        """Return what the prompt showed with the chunks of a citation, such as their titles and
        dates.
        """
        if result.chunk_index is None or not result.passage:
            return ""
        shown = map(self._heading, (result.chunk_index, *result.sibling_indexes))
        return "\n".join(dict.fromkeys(filter(None, shown)))

    def _heading(self, index: int) -> str:
        """Return the heading that the model saw with a chunk.

        Where the prompt is not known, it may well have shown the title.
        """
        prompt, headers = self._answer.prompt, self.retrieved.names.headers
        shown = headers.heading(index) if headers else ""
        return shown or (
            "" if prompt and not prompt.truncated else self._answer.chunks[index].title
        )

    def _check_against(
        self, index: int, citation: Citation, quote: Quote | None
    ) -> ProvenanceResult:
        chunk, text = self._answer.chunks[index], self.retrieved.text(index)
        found = quote.find(text) if quote else []
        is_absent = quote is not None and bool(text) and not found
        other = self.retrieved.holding(quote) if quote and is_absent else None
        if quote and is_absent and self._is_in_heading(index, quote, other is not None):
            result = self._check_against(index, citation, None)
            return replace(result, heading=self._heading(index))
        seen, lost, unverified = self._look(index, quote if found else None, found)
        fault: Fault | None = None
        if detail := fields.stale(citation, chunk):
            fault = ReasonCode.STALE_VERSION, detail
        elif quote and is_absent:
            fault = self._misquoted(index, other, quote)
        elif lost:
            fault = lost
        elif detail := fields.mislocated(citation, chunk, quote):
            fault = ReasonCode.WRONG_LOCATOR, detail
        if fault:
            return ProvenanceResult(
                Provenance.FAIL, *fault, index, seen.passage, seen.unseen, other
            )
        verdict = Provenance.UNVERIFIED if unverified else Provenance.PASS
        return ProvenanceResult(verdict, "", unverified, index, seen.passage, seen.unseen)

    def _look(
        self, index: int, quote: Quote | None, found: list[Span]
    ) -> tuple[Seen, Fault | None, str]:
        """Return what the model saw of a chunk, then any fault, then any reason why nobody can
        say.
        """
        prompt, text = self._answer.prompt, self._answer.chunks[index].text
        if not self.retrieved.text(index):
            return Seen("", ()), None, "The cited source came with no text to check."
        if prompt is None:
            return Seen(text, ()), None, self._why_unknown(_NO_PROMPT)
        sighting = self.lookout.sight(index, quote, found)
        if prompt.truncated:  # What the log lacks may well have reached the model.
            return Seen(text, ()), None, "" if sighting.span_runs else self._why_unknown(_TRUNCATED)
        seen = self.lookout.seen(index, sighting)
        if sighting.span_runs:
            return seen, None, ""
        name = self.retrieved.name(index)
        if sighting.label or sighting.runs:
            detail = details.what_was_lost(name, text, seen, quote is not None)
            return seen, (ReasonCode.SPAN_NOT_IN_PROMPT, detail), ""
        detail = f"Chunk {name} was retrieved, but it has no place in the prompt."
        return seen, (ReasonCode.NOT_IN_PROMPT, detail), ""

    def _misquoted(self, index: int, other: int | None, quote: Quote) -> Fault:
        name = self.retrieved.name(index)
        if other is not None:
            real = self.retrieved.name(other)
            return (
                ReasonCode.WRONG_CHUNK,
                f"The quote is in chunk {real}, not in the cited chunk {name}.",
            )
        if self._answer.prompt and (where := self.context.outside(quote)):
            return (
                ReasonCode.SPAN_OUTSIDE_CONTEXT,
                f"The quote is in no chunk; it comes from {where}.",
            )
        return (
            ReasonCode.QUOTE_MISMATCH,
            f"The quote is not in chunk {name}, nor in any other chunk.",
        )

    def _check_without_chunks(self, citation: Citation, quote: Quote | None) -> ProvenanceResult:
        prompt = self._answer.prompt
        if prompt is None:
            return ProvenanceResult(Provenance.UNVERIFIED, detail=self._why_unknown(_NO_PROMPT))
        labels = self.unlisted.labels(citation.chunk_id)
        stretch = self.unlisted.section(labels[0]) if labels else None
        fault: Fault | None = None
        if not labels:
            detail = f"The id {citation.chunk_id} is not in the prompt: it was invented or dropped."
            fault = ReasonCode.PROVENANCE_FAILED, detail
        elif quote:
            spans, round_quote = self.unlisted.find(quote, labels)
            stretch = round_quote or stretch
            if not spans and (where := self.context.outside(quote)):
                fault = ReasonCode.SPAN_OUTSIDE_CONTEXT, f"The quote comes from {where}."
            elif not spans:
                fault = (
                    ReasonCode.SPAN_NOT_IN_PROMPT,
                    "The id is in the prompt, but the quote is not.",
                )
        if fault and prompt.truncated:
            return ProvenanceResult(Provenance.UNVERIFIED, detail=self._why_unknown(_TRUNCATED))
        passage = self.unlisted.passage(stretch) if stretch else ""
        if fault:
            return ProvenanceResult(Provenance.FAIL, *fault, passage=passage)
        return ProvenanceResult(Provenance.PASS, passage=passage)

    def _unknown(self, citation: Citation) -> str:
        if citation.source_id and self.retrieved.with_handle(citation.chunk_id):
            return f"No chunk {citation.chunk_id} was retrieved from {citation.source_id}."
        return details.unknown_id(citation.chunk_id, self._offered)

    @cached_property
    def chunk_labels(self) -> list[str]:
        """Return what this answer's markers would call each chunk."""
        names = self.retrieved.names
        by_id = not any(is_number(it.chunk_id) for c in self._answer.claims for it in c.citations)
        return [
            (by_id and not chunk.marker and chunk.chunk_id) or names.label(index)
            for index, chunk in enumerate(self._answer.chunks)
        ]

    @cached_property
    def _offered(self) -> list[str]:
        return list(dict.fromkeys(self.chunk_labels))

    def _why_unknown(self, usual: str) -> str:
        why = self._answer.metadata.get("unverified_because")
        return why if isinstance(why, str) and why.strip() else usual


def _as_duplicate(result: ProvenanceResult, citation: Citation) -> ProvenanceResult:
    if citation.doubled:
        detail = f"The marker for {citation.chunk_id} is written twice in a row."
    else:
        same = "" if citation.quote is None else " with the same quote"
        detail = f"The claim already cites {citation.chunk_id}{same}."
    return replace(
        result, verdict=Provenance.FAIL, reason=ReasonCode.DUPLICATE_CITATION, detail=detail
    )
