"""What the deterministic checks found for one citation."""

from dataclasses import dataclass

from citations.records import Span
from citations.verdicts import Provenance


@dataclass(frozen=True, slots=True)
class ProvenanceResult:
    verdict: Provenance
    reason: str = ""  # Set when the verdict is `fail`.
    detail: str = ""  # One sentence for a person: what is wrong, or why it is unverified.
    chunk_index: int | None = None  # The cited chunk, in `Answer.chunks`.
    passage: str = ""  # The chunk as the model saw it; with no chunks, the text round the id.
    unseen: tuple[Span, ...] = ()  # Parts of the cited chunk's text that the model never got.
    other_chunk_index: int | None = None  # For `wrong_chunk`, where the quote really is.
    # Where one handle names several chunks: the others that reached the prompt, best fit first.
    sibling_indexes: tuple[int, ...] = ()
    heading: str = ""  # What the prompt showed with the chunk, such as its title and date.
    siblings_seen: tuple[str, ...] = ()  # The text of each sibling, as the model saw it.


@dataclass(frozen=True, slots=True)
class CheckedCitation:
    claim_index: int
    citation_index: int
    provenance: ProvenanceResult
    missing_numbers: tuple[str, ...] = ()  # As the claim spells them.
