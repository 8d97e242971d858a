"""What can be done to a claim. Indexes count from 0 in the original answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from citations.records import Claim


@dataclass(frozen=True, slots=True)
class Drop:
    claim: int


@dataclass(frozen=True, slots=True)
class Narrow:
    claim: int
    text: str


@dataclass(frozen=True, slots=True)
class Uncite:
    claim: int
    citation: int


@dataclass(frozen=True, slots=True)
class Replace:
    claim: int
    citation: int
    handle: str  # What the new marker shows, unless `chunk` is given.
    chunk: int | None = None  # The marker then names this chunk as the answer's own would.


@dataclass(frozen=True, slots=True)
class Cite:
    """A citation for a claim that has none."""

    claim: int
    handle: str
    chunk: int | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    claim: int
    label: str = "[unverified]"


Edit = Drop | Narrow | Uncite | Replace | Cite | Mark


@dataclass(frozen=True, slots=True)
class RepairedClaim:
    index: int  # Among the original claims.
    text: str  # Without markers or labels.
    handles: tuple[str, ...]
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Repaired:
    text: str
    claims: tuple[RepairedClaim, ...]
    unplaced: tuple[int, ...] = ()  # Claims with an edit for which the text has no place.


@dataclass(slots=True)
class Plan:
    """All the edits to one claim."""

    dropped: bool = False
    text: str = ""
    handles: dict[int, str | None] = field(default_factory=dict)  # None is uncited.
    labels: set[str] = field(default_factory=set)
    chunks: dict[int, int | None] = field(default_factory=dict)  # For each of those handles.
    added: dict[str, int | None] = field(default_factory=dict)  # New handles, with their chunks.


def plan(claims: Sequence[Claim], edits: Iterable[Edit]) -> dict[int, Plan]:
    plans: dict[int, Plan] = {}
    for edit in edits:
        _check(edit, claims)
        planned = plans.setdefault(edit.claim, Plan())
        match edit:
            case Drop():
                planned.dropped = True
            case Narrow(text=text):
                planned.text = " ".join(text.split())
            case Uncite(citation=citation):
                planned.handles[citation] = None
            case Replace(citation=citation) if planned.handles.get(citation, "") is not None:
                planned.handles[citation] = edit.handle.strip()
                planned.chunks[citation] = edit.chunk
            case Cite():
                planned.added[edit.handle.strip()] = edit.chunk
            case Mark(label=label):
                planned.labels.add(label.strip())
    return plans


def _check(edit: Edit, claims: Sequence[Claim]) -> None:
    if not 0 <= edit.claim < len(claims):
        raise ValueError(f"The answer has no claim {edit.claim}.")
    citations = claims[edit.claim].citations
    if isinstance(edit, Uncite | Replace) and not 0 <= edit.citation < len(citations):
        raise ValueError(f"Claim {edit.claim} has no citation {edit.citation}.")
    if isinstance(edit, Narrow) and not edit.text.strip():
        raise ValueError("A narrowed claim needs text. To remove the claim, drop it.")
    if isinstance(edit, Replace | Cite) and not edit.handle.strip():
        raise ValueError("A replacement needs the handle of the new passage.")
    if isinstance(edit, Mark) and not edit.label.strip():
        raise ValueError("A mark needs a label.")
