"""Whether a passage holds a claim's quantities."""

import math
from collections.abc import Sequence

from citations.numbers.quantities import Hedge, hedge_of, quantities
from citations.numbers.reading import Number, read_numbers

ABOUT = 0.10


def missing_numbers(claim: str, passages: Sequence[str], question: str = "") -> tuple[str, ...]:
    """The claim's quantities that no passage holds, as the claim spells them."""
    missing = missing_quantities(claim, passages, question)
    return tuple(dict.fromkeys(claim[number.start : number.end] for number in missing))


def missing_quantities(claim: str, passages: Sequence[str], question: str = "") -> list[Number]:
    wanted = quantities(claim)
    for text in (*passages, question):
        if wanted:
            held = read_numbers(text)
            wanted = [w for w in wanted if not any(_holds(w, hedge_of(claim, w), h) for h in held)]
    return wanted


def _holds(wanted: Number, hedge: Hedge, held: Number) -> bool:
    if wanted.is_percent != held.is_percent:
        return False
    if any(math.isclose(a, b) for a in wanted.values for b in held.values):
        return True
    if hedge is Hedge.ABOUT:
        return abs(wanted.value - held.value) <= ABOUT * wanted.value
    if hedge is Hedge.OVER:
        return wanted.value <= held.value <= 2 * wanted.value
    return hedge is Hedge.UNDER and wanted.value / 2 <= held.value <= wanted.value
