"""Checking a narrowed claim or a new passage before it is saved. This never waits for a judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from citations import gates
from citations.numbers import missing_numbers
from citations.provenance import ProvenanceGate, several
from citations.reasons import ReasonCode
from citations.results import ProvenanceResult
from citations.verdicts import Provenance, Support
from judges import support
from judges.base import JudgeError, Pair
from reviewqueue import keys
from reviewqueue.choices import Choice
from reviewqueue.errors import RefusedError
from reviewqueue.models import Chunk, Entry, Judgement, JudgeState, Repair
from reviewqueue.queries.evidence import Texts, record_of
from reviewqueue.queries.judges import cached, judge_name, load_judge
from reviewqueue.queries.standing import Cited, Standing, standing_of


@dataclass(frozen=True)
class Recheck:
    pair: Pair
    chunk: Chunk | None  # The retrieved chunk that replaces the passage.
    missing_numbers: tuple[str, ...] = ()
    judgement: Judgement | None = None
    can_be_judged: bool = False
    excerpt_only: bool = False

    @property
    def is_inconclusive(self) -> bool:
        said = self.judgement.support if self.judgement else ""
        return gates.is_inconclusive(said, self.excerpt_only)

    @property
    def result(self) -> str:
        if self.missing_numbers:
            return ReasonCode.NUMBER_MISMATCH
        return (
            self.judgement.support if self.judgement and not self.is_inconclusive else "unchecked"
        )

    @property
    def fails(self) -> bool:
        return self.result not in (Support.YES, "unchecked")

    @property
    def is_waiting(self) -> bool:
        return self.can_be_judged and self.judgement is None

    @property
    def key(self) -> str:
        return keys.digest(*self.pair)


def replacements(entry: Entry) -> QuerySet[Chunk]:
    """Return the chunks retrieved for this request, from all of its records."""
    of_request = Chunk.objects.filter(answer__request_key=entry.request_key)
    return of_request.filter(content__isnull=False).order_by("pk")


def recheck(entry: Entry, choice: Choice) -> Recheck:
    """Raises `RefusedError` for a repair that would change nothing."""
    standing = standing_of(entry.answer_id)
    cited = standing.cited_of(entry)
    if cited is None:
        raise RefusedError("This entry is about a whole answer, so it has no claim to repair.")
    if standing.answer.erased_at:
        raise RefusedError(
            "This answer was erased, so it takes no new text. Drop the claim instead."
        )
    others = [c for c in standing.claim_of(cited).cited if c is not cited and not c.is_stopped]
    texts = Texts([cited.passage_id])
    claim, chunk = cited.claim.text, None
    passage = support.Passage(texts[cited.passage_id], cited.quote)
    stored_heading, is_cut = cited.heading, cited.excerpt_only
    if choice.repair == Repair.NARROW:
        claim = _narrowed(claim, choice)
    else:
        chunk = _replacement(entry, choice, claim)
        text = chunk.text if chunk else choice.passage
        if keys.fold(text) == keys.fold(passage.text):
            raise RefusedError("That is the passage which is cited already.")
        passage, stored_heading, is_cut = support.Passage(text), "", False
    if not passage.text:
        return Recheck(Pair(claim, ""), None)
    if choice.repair == Repair.NARROW:
        own, added = cited.chunk_indexes, []
        others.append(cited)
    else:
        own = [chunk.index] if chunk and chunk.answer_id == standing.answer.pk else []
        added = [passage.text]
    missing, heading = _check_numbers(claim, standing, others, added, own)
    pair = support.alone(claim, passage.under(stored_heading or heading))
    return Recheck(
        pair, chunk, missing, *_judged(judge_name(standing.answer.surface), pair), is_cut
    )


def numbers_lacking(claim: str, standing: Standing, cited: Sequence[Cited]) -> tuple[str, ...]:
    """Run the number check against all that these citations name."""
    return _check_numbers(claim, standing, cited, [], [])[0]


def _check_numbers(
    claim: str, standing: Standing, cited: Sequence[Cited], added: list[str], own: list[int]
) -> tuple[tuple[str, ...], str]:
    """Return what these citations and the `added` passages lack, with all that was shown above
    them.

    The heading of the `own` chunks comes back too, if the claim has a number from a heading.
    """
    if any(one.excerpt_only for one in cited):
        return (), ""
    ids = [one.passage_id for one in cited]
    ids += (standing.chunks[at].content_id for one in cited for at in one.sibling_indexes)
    passages = list(filter(None, [*added, *Texts(ids).values()]))
    question = standing.answer.question
    missing = missing_numbers(claim, passages, question)
    if not missing or standing.answer.is_failure:
        return missing, ""
    gate = ProvenanceGate(record_of(standing))
    headings = [_heading(gate, chunks) for chunks in (own, *(one.chunk_indexes for one in cited))]
    still_missing = missing_numbers(claim, [*passages, *filter(None, headings)], question)
    return still_missing, "" if still_missing == missing else headings[0]


def _heading(gate: ProvenanceGate, indexes: list[int]) -> str:
    if not indexes:
        return ""
    first, *rest = indexes
    return gate.headings(_passing(first, gate.retrieved.chunks[first].text, rest))


def _passing(index: int, passage: str, siblings: Sequence[int] = ()) -> ProvenanceResult:
    return ProvenanceResult(
        Provenance.PASS, chunk_index=index, passage=passage, sibling_indexes=tuple(siblings)
    )


def _narrowed(claim: str, choice: Choice) -> str:
    if not choice.claim.strip():
        raise RefusedError("Narrowing needs the new claim. To remove it, drop it instead.")
    if keys.fold(choice.claim) == keys.fold(claim):
        raise RefusedError("The claim is unchanged. Narrow it, or accept it as it is.")
    return choice.claim.strip()


def _replacement(entry: Entry, choice: Choice, claim: str) -> Chunk | None:
    has_passage = bool(choice.passage.strip())
    if has_passage == (choice.chunk is not None):
        raise RefusedError("Replacing needs either a retrieved chunk or a pasted passage.")
    if has_passage:
        return None
    chunks = list(replacements(entry))
    named = [chunk for chunk in chunks if choice.chunk in (chunk.pk, chunk.chunk_id)]
    if found := named or [chunk for chunk in chunks if choice.chunk == chunk.handle]:
        # Of several chunks with one name, the one that fits the claim best.
        best = several.as_one([_passing(at, one.text) for at, one in enumerate(found)], claim)
        return found[best.chunk_index or 0]
    raise RefusedError(f"No chunk {choice.chunk!r} was retrieved. Send its text as the passage.")


def _judged(name: str, pair: Pair) -> tuple[Judgement | None, bool]:
    try:
        judge = load_judge(name)
    except JudgeError:
        judge = None
    if judge is None:
        return None, False
    is_away = JudgeState.objects.filter(name=name).exclude(status=JudgeState.Status.WORKING)
    return cached(judge.version, [pair]).get(pair), not is_away.exists()
